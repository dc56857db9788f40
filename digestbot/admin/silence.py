"""Notices a busy list that has gone silent: the bot may have been unsubscribed."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from digestbot.store.arrivals import count_news_since
from digestbot.store.messages import last_arrival
from digestbot.store.site import MailingList

_BUSY_WINDOW = timedelta(weeks=4)


def silence_of(db: Connection, mailing_list: MailingList, now: datetime) -> str | None:
    """What to tell the admin, if the list was busy and is silent."""
    settings, last = mailing_list.settings, last_arrival(db, mailing_list.id)
    if not last or now - last < timedelta(days=settings.silence_days):
        return None
    posts = count_news_since(db, mailing_list.id, last - _BUSY_WINDOW)
    if posts < settings.busy_posts:
        return None
    if settings.intake:
        fix = (
            f"Check that the intake address is still subscribed, or run `digestbot join {settings.address}`."
        )
    else:
        fix = "Check that its posts still reach the mailbox or the plugin, and run `digestbot check`."
    return (
        f"{settings.address} has gone silent: no post since {last.astimezone(settings.zone):%Y-%m-%d}, "
        f"after {posts:,} in the four weeks before. digestbot may have been unsubscribed. {fix}"
    )
