"""The one reader of a personal set-up."""

from datetime import datetime

from digestbot.model.reader import ReaderState
from digestbot.store.readers import add_reader, reader_by_address
from digestbot.store.site import Site


def enrol_owner(site: Site, now: datetime) -> None:
    """Makes the admin a reader of each list in their mailbox, unless they have been one before."""
    config = site.config
    for one in site.lists.values() if config.personal else ():
        if one.settings.mailbox:
            with site.database.write() as db:
                if not reader_by_address(db, one.id, config.admin):
                    add_reader(db, one.id, config.admin, ReaderState.ACTIVE, now)
