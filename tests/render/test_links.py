from urllib.parse import parse_qs, urlsplit

import pytest

from digestbot.config.settings import Config
from digestbot.render.links import Links
from tests.bot import ADDRESS, ADMIN, DEV
from tests.builders import at, raw_mail, threads_of


@pytest.fixture
def links():
    listed = DEV | {"public_inbox": "https://inbox.example.org/dev"}
    config = Config.model_validate({"address": ADDRESS, "admin": ADMIN, "lists": [listed]})
    return Links(config, config.lists[0])


def posts_of(*raws):
    return sorted((post for thread in threads_of(raws) for post in thread.posts), key=lambda post: post.date)


def answers(links, post):
    return parse_qs(urlsplit(links.reply(post)).query).get("In-Reply-To")


def test_a_reused_id_is_answered_as_it_was_sent_and_links_to_no_other_message(links):
    first, second = posts_of(
        raw_mail("same@example.org", "Room", "We meet upstairs."),
        raw_mail("same@example.org", "Room", "Lunch is at noon.", date=at(hours=1)),
    )
    assert answers(links, first) == answers(links, second) == ["<same@example.org>"]
    assert links.archived(first) == "https://inbox.example.org/dev/same@example.org/"
    assert links.archived(second) is None


def test_no_link_holds_an_id_that_was_made_up(links):
    archived = {"Archived-At": "<https://archive.example.org/7>"}
    bare, filed = posts_of(
        raw_mail(None, "Room", "We meet upstairs."),
        raw_mail(None, "Lunch", "Lunch is at noon.", date=at(hours=1), headers=archived),
    )
    assert answers(links, bare) is links.archived(bare) is None
    assert links.archived(filed) == "https://archive.example.org/7"
