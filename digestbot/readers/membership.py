"""Who reads a list: joining, leaving, pausing, and being admitted or removed."""

from digestbot.digest.due import first_moment, schedule_of, zone_of
from digestbot.model.reader import SUBSCRIBED, Reader, ReaderState
from digestbot.readers.desk import Desk
from digestbot.store import bounces, lists, messages, outbox, requests
from digestbot.store.readers import add_reader, reader_by_address, unvetted_readers, update_reader
from digestbot.store.rosters import is_member
from digestbot.store.site import MailingList
from digestbot.tokens import Action


def may_read(mailing_list: MailingList, reader: Reader | None) -> bool:
    """Whether the list's words may be shown to this reader, or with None to anyone."""
    return mailing_list.public or (reader is not None and is_subscribed(mailing_list, reader))


def is_subscribed(mailing_list: MailingList, reader: Reader) -> bool:
    theirs = reader.list_id == mailing_list.id and reader.state in SUBSCRIBED
    return theirs and (not reader.unvetted or mailing_list.public)


def stamp(reader: Reader) -> int:
    """Names the reader's present state, so that a token that is meant for it ends with it."""
    return int(reader.since.timestamp() * 1000) % 2**40


def join(desk: Desk, reader: Reader) -> None:
    """Follows up a confirmed wish to subscribe."""
    mailing_list = desk.list_of(reader)
    if is_subscribed(mailing_list, reader):
        _welcome(desk, resume(desk, reader))
    elif not reader.barred and is_member(desk.db, reader.list_id, reader.address):
        _welcome(desk, _start(desk, reader, by_roster=True, unvetted=False))
    elif mailing_list.public:
        _welcome(desk, _start(desk, reader, by_roster=False, unvetted=True))
    else:
        if reader.state is not ReaderState.WAITING:
            reader = _set_state(desk, reader, ReaderState.WAITING)
        if desk.allows(f"ask the admin {reader.id}"):
            ask_admin(desk, reader)
        desk.tell(reader, "waiting")


def ask_admin(desk: Desk, reader: Reader) -> None:
    values = {"reader": reader, "list": desk.list_of(reader).settings, "links": desk.links(reader)}
    mail = desk.render("admin_request", "en", stamp=stamp(reader), **values)
    desk.post(desk.site.config.admin, mail, reply=desk.token(reader, Action.ADMIT, stamp(reader)))


def admit(desk: Desk, mailing_list: MailingList, address: str, *, welcome: bool = False) -> Reader:
    """The admin's word. Someone who was waiting for it is always told."""
    reader = reader_by_address(desk.db, mailing_list.id, address)
    if reader is None:
        reader = add_reader(desk.db, mailing_list.id, address, ReaderState.ACTIVE, desk.now)
    elif reader.state in SUBSCRIBED:
        reader = update_reader(desk.db, reader.id, by_roster=False, unvetted=False, barred=False)
        return resume(desk, reader) if reader.state is ReaderState.SUSPENDED else reader
    else:
        welcome = welcome or reader.state is ReaderState.WAITING
        reader = _start(desk, reader, by_roster=False, unvetted=False, barred=False)
    if welcome:
        _welcome(desk, reader)
    return reader


def remove(desk: Desk, reader: Reader, *, by_roster: bool = False) -> None:
    """Ends a subscription without a word, and with it every token's power to bring it back."""
    _stop(desk, reader, ReaderState.REMOVED, barred=reader.barred or not by_roster)


def leave(desk: Desk, reader: Reader) -> None:
    if reader.state in SUBSCRIBED:
        named = is_subscribed(desk.list_of(reader), reader)
        # A member who goes on to leave the list too must not undo their way back.
        by_roster = reader.by_roster or is_member(desk.db, reader.list_id, reader.address)
        reader = _stop(desk, reader, ReaderState.LEFT, by_roster=by_roster)
        if named:
            desk.tell(reader, "left", stamp=stamp(reader))
    elif reader.state is ReaderState.WAITING:
        _stop(desk, reader, ReaderState.LEFT)


def rejoin(desk: Desk, reader: Reader) -> None:
    """Undoes `leave`, so the next digest covers the time between."""
    still_admitted = is_member(desk.db, reader.list_id, reader.address) if reader.by_roster else True
    if still_admitted and not reader.unvetted:
        _welcome(desk, _set_state(desk, reader, ReaderState.ACTIVE))
    elif desk.list_of(reader).public:
        _welcome(desk, _set_state(desk, reader, ReaderState.ACTIVE, by_roster=False, unvetted=True))
    else:
        join(desk, reader)


def pause(desk: Desk, reader: Reader) -> Reader:
    return _set_state(desk, reader, ReaderState.PAUSED) if reader.state is ReaderState.ACTIVE else reader


def resume(desk: Desk, reader: Reader) -> Reader:
    if reader.state not in (ReaderState.PAUSED, ReaderState.SUSPENDED):
        return reader
    bounces.drop_bounces_of(desk.db, reader.id)
    return _set_state(desk, reader, ReaderState.ACTIVE)


def suspend(desk: Desk, reader: Reader) -> None:
    if reader.state in (ReaderState.ACTIVE, ReaderState.PAUSED):
        _stop(desk, reader, ReaderState.SUSPENDED)


def vet_readers(desk: Desk, mailing_list: MailingList) -> None:
    """Once a public list is closed, those who joined by themselves need the roster or the admin."""
    held = []
    for reader in unvetted_readers(desk.db, mailing_list.id):
        if not reader.barred and is_member(desk.db, reader.list_id, reader.address):
            update_reader(desk.db, reader.id, by_roster=True, unvetted=False)
        else:
            held.append(_stop(desk, reader, ReaderState.WAITING).address)
    if held:
        mail = desk.render("admin_closed", "en", list=mailing_list.settings, addresses=held)
        desk.post(desk.site.config.admin, mail)


def _start(desk: Desk, reader: Reader, **changes: object) -> Reader:
    """Someone who comes back after long starts with the last period, and is sent nothing a second time."""
    position = reader.position
    if position is not None:
        period = schedule_of(reader, desk.list_of(reader).settings).length
        recent = messages.position_before(desk.db, reader.list_id, desk.now - period)
        position = max(
            position, lists.progress(desk.db, reader.list_id).position if recent is None else recent
        )
    bounces.drop_bounces_of(desk.db, reader.id)
    changes |= {"state": ReaderState.ACTIVE, "since": desk.now, "served": desk.now, "position": position}
    return update_reader(desk.db, reader.id, **changes)


def _stop(desk: Desk, reader: Reader, state: ReaderState, **changes: object) -> Reader:
    reader = _set_state(desk, reader, state, **changes)
    outbox.drop_letters(desk.db, reader.id)
    requests.drop_requests_of(desk.db, reader.id)
    return reader


def _set_state(desk: Desk, reader: Reader, state: ReaderState, **changes: object) -> Reader:
    # Until the first digest, `since` marks where it begins. The position takes that over.
    if reader.position is None and reader.state is ReaderState.ACTIVE:
        moment = first_moment(reader, desk.list_of(reader).settings, desk.now)
        first = messages.position_before(desk.db, reader.list_id, moment)
        changes["position"] = lists.progress(desk.db, reader.list_id).position if first is None else first
    return update_reader(desk.db, reader.id, state=state, since=desk.now, **changes)


def _welcome(desk: Desk, reader: Reader) -> None:
    settings = desk.list_of(reader).settings
    zone = zone_of(reader, settings)
    desk.tell(reader, "welcome", next=schedule_of(reader, settings).following(desk.now, zone), zone=zone)
