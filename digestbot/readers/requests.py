"""From is forgeable, so a command without a token only sends its supposed author a confirmation."""

import re
from datetime import timedelta

from digestbot.config.values import parse_address
from digestbot.model.command import Command, Verb
from digestbot.model.reader import Reader, ReaderState
from digestbot.readers.desk import DAY, Desk
from digestbot.readers.membership import is_subscribed, may_read
from digestbot.readers.preferences import send_settings
from digestbot.store import allowances, requests
from digestbot.store.readers import add_reader, reader_by_address, readers_at, update_reader
from digestbot.store.requests import Request
from digestbot.store.site import MailingList, Site
from digestbot.tokens import Action, token_in

CONFIRMATION_LIFE = timedelta(days=7)
UNPROVEN_ANSWERS_A_DAY = 10  # to a reader; an answer that they confirm is not counted

_ROLE = re.compile(r"-(?:request|confirm|owner|bounces|join|leave|(?:un)?subscribe)(?=@)")
_GMAIL = ("gmail.com", "googlemail.com")


def request_subscription(desk: Desk, mailing_list: MailingList, address: str) -> None:
    """Its caller learns nothing about the address. Raises ValueError if it is none."""
    address = parse_address(address)
    if not may_write_to(desk.site, address) or not may_answer(desk, address, "confirmation"):
        return
    reader = reader_by_address(desk.db, mailing_list.id, address)
    if reader is None:
        reader = add_reader(desk.db, mailing_list.id, address, ReaderState.UNCONFIRMED, desk.now)
    elif reader.state is ReaderState.UNCONFIRMED:
        reader = update_reader(desk.db, reader.id, since=desk.now)
    if reader.state is ReaderState.ACTIVE and is_subscribed(mailing_list, reader):
        if desk.allows(f"subscribed already {reader.id}"):
            send_settings(desk, reader)
    else:
        _send_confirmation(desk, reader, Command(Verb.SUBSCRIBE))


def request_settings(desk: Desk, mailing_list: MailingList, address: str) -> None:
    """Mails a fresh link to the address if it subscribes. Its caller learns nothing about the address."""
    reader = reader_by_address(desk.db, mailing_list.id, parse_address(address))
    if reader and is_subscribed(mailing_list, reader) and may_answer(desk, reader.address, "confirmation"):
        send_settings(desk, reader)


def request_command(desk: Desk, reader: Reader, command: Command) -> None:
    if any(
        one.command == command for one in requests.unconfirmed_requests(desk.db, reader.id, desk.now - DAY)
    ):
        return
    # Forged commands must not use up a reader's way out.
    if command.verb is Verb.UNSUBSCRIBE or may_answer(desk, reader.address, "confirmation"):
        _send_confirmation(desk, reader, command)


def pending_request(desk: Desk, reader: Reader, request_id: int) -> Request | None:
    pending = requests.unconfirmed_requests(desk.db, reader.id, desk.now - CONFIRMATION_LIFE)
    return next((request for request in pending if request.id == request_id), None)


def settle(desk: Desk, reader: Reader, request: Request) -> None:
    """The reader has shown that the confirmation was wanted."""
    requests.remove_request(desk.db, request)
    allowances.refund(desk.db, f"confirmation {_mailbox(reader.address)}")


def may_answer(desk: Desk, address: str, kind: str) -> bool:
    """Counts an answer to mail that anyone could have sent. A stranger gets one of each kind a day."""
    reading = (ReaderState.ACTIVE, ReaderState.PAUSED)
    known = any(reader.state in reading for reader in readers_at(desk.db, address))
    return desk.allows(f"{kind} {_mailbox(address)}", UNPROVEN_ANSWERS_A_DAY if known else 1)


def may_write_to(site: Site, address: str) -> bool:
    """False for the bot, its lists, their software and their intakes: mail would loop, or be posted."""
    config = site.config
    if address == config.admin:  # in the personal set-up, it is the bot's too
        return True
    lists = {address for one in config.lists for address in (one.address, one.announce_to) if address}
    barred = {*site.secret_addresses, *lists, *([config.address] if config.takes_commands else [])}
    mailbox = _mailbox(address)
    return not token_in(address, config.address) and barred.isdisjoint(
        (address, mailbox, _ROLE.sub("", mailbox))
    )


def _mailbox(address: str) -> str:
    """Mail to name+anything reaches name, and Gmail ignores dots too, so all of those count as one."""
    local, _, domain = address.partition("@")
    name = local.partition("+")[0]
    return f"{name.replace('.', '')}@gmail.com" if domain in _GMAIL else f"{name}@{domain}"


def _send_confirmation(desk: Desk, reader: Reader, command: Command) -> None:
    request_id = requests.add_request(desk.db, reader.id, command, desk.now, errand=False)
    desk.tell(
        reader,
        "confirm",
        reply=desk.token(reader, Action.CONFIRM, request_id),
        page=desk.links(reader).by_web(Action.CONFIRM, request_id),
        command=command,
        named=may_read(desk.list_of(reader), reader),
    )
