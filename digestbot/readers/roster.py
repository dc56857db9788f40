"""Keeps a list in step with Mailman: who its members are, and whether its archive is private."""

from datetime import datetime

from digestbot.model.reader import SUBSCRIBED, ReaderState
from digestbot.readers import membership
from digestbot.readers.desk import open_desk
from digestbot.readers.roster_api import fetch_archive_policy, fetch_members
from digestbot.store.lists import update_list
from digestbot.store.readers import readers_of
from digestbot.store.rosters import members_of, replace_members
from digestbot.store.site import MailingList, Site


def follow_mailman(site: Site, mailing_list: MailingList, now: datetime) -> None:
    try:
        _follow_policy(site, mailing_list)
    finally:
        _follow_members(site, mailing_list, now)


def _follow_policy(site: Site, mailing_list: MailingList) -> None:
    policy = fetch_archive_policy(site.config.mailman, mailing_list.settings)
    if policy != "never":  # which opens no archive that was private
        with site.database.write(durable=False) as db:
            update_list(db, mailing_list.id, private=policy == "private")


def _follow_members(site: Site, mailing_list: MailingList, now: datetime) -> None:
    members = fetch_members(site.config.mailman, mailing_list.settings)
    with site.database.read() as db:
        missing = members_of(db, mailing_list.id) - members
    if missing:
        # If one member leaves and another joins between two pages, the total holds and a third is skipped.
        members |= fetch_members(site.config.mailman, mailing_list.settings)
    closed = not mailing_list.public
    with open_desk(site, now) as desk:
        left = replace_members(desk.db, mailing_list.id, members)
        for reader in readers_of(desk.db, mailing_list.id, SUBSCRIBED) if closed else ():
            if reader.address not in members and (reader.by_roster or reader.address in left):
                membership.remove(desk, reader, by_roster=True)
        for reader in readers_of(desk.db, mailing_list.id, [ReaderState.WAITING]):
            if reader.address in members and not reader.barred:  # they asked, and confirmed it
                membership.join(desk, reader)
