"""Joins the index to the composer: the step from a list's stored mail to its readers' digests."""

from collections import Counter
from datetime import datetime
from functools import partial

from digestbot.digest.compose import Composer
from digestbot.index.index import Index
from digestbot.model.digest import Rendered
from digestbot.model.reader import Length, ReaderState
from digestbot.store.readers import readers_of
from digestbot.store.site import MailingList, Site


def composer_for(site: Site, index: Index, mailing_list: MailingList, now: datetime) -> Composer:
    """A composer for all that the list has received by now."""
    return Composer(site, mailing_list, partial(index.news, mailing_list), index.catch_up(mailing_list), now)


def next_digest(
    site: Site, index: Index, mailing_list: MailingList, length: Length, now: datetime
) -> Rendered | None:
    """What most of the list's readers would get now; with no readers yet, what a new one would."""
    with site.database.read() as db:
        positions = Counter(
            reader.position for reader in readers_of(db, mailing_list.id, [ReaderState.ACTIVE])
        )
    after = positions.most_common(1)[0][0] if positions else None
    return composer_for(site, index, mailing_list, now).preview(after, length)
