from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from digestbot.digest.days import Days, days_of
from tests.builders import at

UTC_ZONE = ZoneInfo("UTC")
WEEK = [at(days=day) for day in range(7)]


def test_a_replayed_archive_is_labelled_with_the_days_of_its_posts():
    days = days_of(WEEK, at(days=900), at(days=901), UTC_ZONE)
    assert (days.first, days.last) == (date(2024, 3, 4), date(2024, 3, 10))


def test_one_wrong_clock_does_not_stretch_the_days():
    days = days_of([at(days=-4000), *WEEK, at(days=400)], at(), at(days=7), UTC_ZONE)
    assert (days.first, days.last) == (date(2024, 3, 4), date(2024, 3, 10))


def test_a_lone_post_early_in_a_month_is_no_wrong_clock():
    assert days_of([at(), *[at(days=29)] * 9], at(), at(days=30), UTC_ZONE).first == date(2024, 3, 4)


def test_days_are_the_readers_own():
    evening = datetime(2024, 3, 4, 20, tzinfo=UTC)
    assert days_of([evening], evening, evening, ZoneInfo("Asia/Tokyo")).first == date(2024, 3, 5)


def test_a_week_has_a_bar_for_each_day_and_stray_dates_count_at_its_ends():
    days = Days(date(2024, 3, 4), date(2024, 3, 10), UTC_ZONE)
    assert days.activity([at(days=-99), at(), at(days=2), at(days=99)]) == (2, 0, 1, 0, 0, 0, 1)


def test_one_day_has_a_bar_for_every_two_hours():
    days = Days(date(2024, 3, 4), date(2024, 3, 4), UTC_ZONE)
    assert days.activity([at(), at(hours=14)]) == (0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1)
