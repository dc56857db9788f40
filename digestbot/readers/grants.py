"""What a token does, whether it comes by mail or from a page."""

from dataclasses import dataclass
from datetime import timedelta

from digestbot.model.command import Command, Verb
from digestbot.model.reader import Reader, ReaderState
from digestbot.readers import membership, preferences
from digestbot.readers.desk import Desk
from digestbot.readers.orders import carry_out
from digestbot.readers.requests import pending_request, settle
from digestbot.store.readers import locked_reader, reader_by_id
from digestbot.store.site import MailingList
from digestbot.tokens import Action, Grant

_UNDO_LIFE = timedelta(days=30)
_HOUR = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Offer:
    """What a token would do now. Whoever holds the token may not be its reader."""

    grant: Grant
    reader: Reader
    mailing_list: MailingList
    command: Command | None = None  # what a CONFIRM token confirms


def offer_of(desk: Desk, token: str) -> Offer | None:
    """None if the token is forged, spent or expired, or its reader has lost the right. It only reads."""
    grant = desk.site.signer.verify(token)
    reader = reader_by_id(desk.db, grant.reader_id) if grant else None
    if not grant or not reader or reader.list_id not in desk.site.lists:
        return None
    mailing_list = desk.list_of(reader)
    current = grant.target == membership.stamp(reader)
    match grant.action:
        case Action.CONFIRM:
            request = pending_request(desk, reader, grant.target)
            return Offer(grant, reader, mailing_list, request.command) if request else None
        case Action.BOUNCE:
            valid = False
        case Action.UNSUBSCRIBE:
            valid = True
        case Action.REJOIN:
            valid = current and reader.state is ReaderState.LEFT and desk.now - reader.since < _UNDO_LIFE
        case Action.ADMIT:
            valid = current and reader.state is ReaderState.WAITING
        case Action.SETTINGS:
            fresh = desk.now.timestamp() - grant.target < preferences.SETTINGS_LINK_LIFE.total_seconds()
            valid = fresh and membership.is_subscribed(mailing_list, reader)
        case _:
            valid = membership.is_subscribed(mailing_list, reader)
    return Offer(grant, reader, mailing_list) if valid else None


def claim(desk: Desk, token: str) -> Offer | None:
    """As `offer_of`, for a transaction that goes on to change the reader."""
    if grant := desk.site.signer.verify(token):
        locked_reader(desk.db, grant.reader_id)
    return offer_of(desk, token)


def within_limit(desk: Desk, reader: Reader) -> bool:
    return count_command(desk, f"signed {reader.address}", reader)


def count_command(desk: Desk, sender: str, reader: Reader | None) -> bool:
    """Whether the command is within the sender's limit. A reader is told once a day that one was not."""
    if desk.allows(f"commands {sender}", desk.site.config.limits.commands_per_hour, _HOUR):
        return True
    if reader and desk.allows(f"too many {reader.address}"):
        desk.tell(reader, "too_many")
    return False


def act(desk: Desk, token: str) -> bool:
    """Whether the token acted. Its result, and the way to undo it, are mailed to its reader."""
    if not (offer := claim(desk, token)):
        return False
    reader, action, target = offer.reader, offer.grant.action, offer.grant.target
    leaving = action is Action.UNSUBSCRIBE or offer.command == Command(Verb.UNSUBSCRIBE)
    if not leaving and not within_limit(desk, reader):
        return False
    match action:
        case Action.UNSUBSCRIBE:
            membership.leave(desk, reader)
        case Action.REJOIN:
            membership.rejoin(desk, reader)
        case Action.ADMIT:
            membership.admit(desk, offer.mailing_list, reader.address)
        case Action.MUTE | Action.FOLLOW:
            preferences.mark(desk, reader, target, muted=action is Action.MUTE)
        case Action.UNMARK:
            preferences.unmark(desk, reader, target)
            preferences.send_settings(desk, reader)
        case Action.THREAD:
            carry_out(desk, reader, [Command(Verb.THREAD, f"#{target}")])
        case Action.ASK_SETTINGS | Action.SETTINGS:
            preferences.send_settings(desk, reader)
        case Action.CONFIRM if request := pending_request(desk, reader, target):
            settle(desk, reader, request)
            carry_out(desk, reader, [request.command])
    return True
