"""Decides what a mail to the bot's address may do, and whether it gets an answer."""

from digestbot.config.values import parse_address
from digestbot.model.command import Verb
from digestbot.model.reader import Reader
from digestbot.readers import grants, membership, requests
from digestbot.readers.commands import Said
from digestbot.readers.desk import DAY, Desk
from digestbot.readers.grants import Offer
from digestbot.readers.orders import carry_out
from digestbot.readers.reading import Reading
from digestbot.render.headers import kind_of_own_id
from digestbot.store.readers import reader_by_id, readers_at
from digestbot.store.site import MailingList
from digestbot.tokens import Action, Grant

_EXPIRING = (Action.CONFIRM, Action.SETTINGS, Action.REJOIN)


def names_of(mailing_list: MailingList) -> set[str]:
    settings = mailing_list.settings
    return {settings.address, settings.address.partition("@")[0], settings.title.lower()}


def answer(desk: Desk, token: str | None, mail: Reading | None) -> None:
    """`token` is from the recipient's address. `mail` is None if it could not be read."""
    if not token and mail and mail.token and desk.site.signer.verify(mail.token):
        token = mail.token
    grant = desk.site.signer.verify(token or "")
    if token and grant and grant.action is Action.UNSUBSCRIBE:
        grants.act(desk, token)  # Apple Mail marks its mail to List-Unsubscribe as automatic
    elif not mail or mail.automatic:
        return
    elif token and grant:
        _answer_signed(desk, token, grant, mail)
    elif not token:
        _answer_unsigned(desk, mail)


def _answer_signed(desk: Desk, token: str, grant: Grant, mail: Reading) -> None:
    offer = grants.claim(desk, token)
    if not offer:
        if grant.action in _EXPIRING and (reader := reader_by_id(desk.db, grant.reader_id)):
            _help(desk, reader.address, "expired")
    elif grant.action is Action.SETTINGS:
        _change_settings(desk, offer.reader, mail)
    elif grant.action is Action.ADMIT:
        _decide(desk, token, offer, mail)
    elif not offer.command or not _objects(mail, offer.command.verb):
        grants.act(desk, token)


def _objects(mail: Reading, verb: Verb) -> bool:
    """Someone who answers an unwanted confirmation with "no" or "unsubscribe" has not confirmed it."""
    leaving = any(
        said.command.verb is Verb.UNSUBSCRIBE for said in (*mail.in_text[:1], mail.in_subject) if said
    )
    return (leaving and verb is not Verb.UNSUBSCRIBE) or mail.consent is False


def _change_settings(desk: Desk, reader: Reader, mail: Reading) -> None:
    commands = mail.in_text or ((mail.in_subject,) if mail.in_subject else ())
    allowed = [
        said
        for said in commands
        if said.command.verb is Verb.UNSUBSCRIBE or grants.within_limit(desk, reader)
    ]
    if allowed or (not commands and grants.within_limit(desk, reader)):
        problems = [f"{said.command}: {said.problem}" for said in allowed if said.problem]
        carry_out(desk, reader, [said.command for said in allowed if not said.problem], problems)


def _decide(desk: Desk, token: str, offer: Offer, mail: Reading) -> None:
    """An admin who replies "Who is this?" has admitted nobody."""
    if mail.consent:
        grants.act(desk, token)
    elif mail.consent is False:
        membership.remove(desk, offer.reader)
    elif desk.allows(f"ask the admin again {offer.reader.id}"):
        membership.ask_admin(desk, offer.reader)


def _answer_unsigned(desk: Desk, mail: Reading) -> None:
    try:
        address = parse_address(mail.address)
    except ValueError:
        return
    if not requests.may_write_to(desk.site, address):
        return
    theirs = _subscriptions(desk, address)
    # Counted apart from signed commands, so that forged mail cannot stop a reader's links.
    if not grants.count_command(desk, f"unsigned {address}", theirs[0] if theirs else None):
        return
    digest = next((id_ for id_ in mail.references if kind_of_own_id(desk.site.config, id_) == "digest"), None)
    if said := _command_in(mail, answers_digest=digest is not None):
        _request(desk, address, said, theirs)
    elif digest or (theirs and mail.is_reply and not mail.references):
        if desk.allows(f"not posted {address} {digest}", 1, 30 * DAY) and desk.allows(
            f"not posted {address}"
        ):
            lists = [desk.list_of(reader).settings for reader in theirs]
            desk.post(address, desk.render("not_posted", _language(desk, theirs), lists=lists))
    # In the personal set-up, such mail is its owner's note to themselves.
    elif theirs and address != desk.site.config.address and desk.allows(f"no command {address}"):
        _help(desk, address, "no command")


def _command_in(mail: Reading, *, answers_digest: bool) -> Said | None:
    """A reply's subject was written by somebody else, so its first line comes first."""
    line = mail.in_text[0] if mail.in_text else None
    if line and line.may_be_prose and answers_digest:
        terse = mail.only_commands and len(line.command.argument.split()) == 1
        line = line if terse or line.command.argument.startswith("#") else None
    subject = mail.in_subject
    if subject and subject.may_be_prose and answers_digest and mail.is_reply:
        subject = None
    if mail.is_reply:
        return line if line and not (subject and line.may_be_prose) else subject
    # The subject may be just "subscribe" or "schedule", with the whole command below it.
    if subject and line and line.command.verb is subject.command.verb:
        return max(subject, line, key=lambda said: (not said.problem, bool(said.list_name)))
    return subject or line


def _request(desk: Desk, address: str, said: Said, theirs: list[Reader]) -> None:
    verb = said.command.verb
    lists = [one for one in desk.site.lists.values() if not said.list_name or said.list_name in names_of(one)]
    meant = [reader for reader in theirs if desk.list_of(reader) in lists]
    if verb is Verb.HELP:
        _help(desk, address)
    elif verb is Verb.SUBSCRIBE and len(lists) == 1:
        requests.request_subscription(desk, lists[0], address)
    elif verb is Verb.SUBSCRIBE or (len(meant) > 1 and verb is not Verb.UNSUBSCRIBE):
        _help(desk, address, "which list")
    elif not meant:
        _help(desk, address, "not subscribed")
    elif said.problem:
        _help(desk, address, problem=f"{said.command}: {said.problem}")
    elif verb is Verb.SETTINGS:
        requests.request_settings(desk, desk.list_of(meant[0]), address)
    else:
        for reader in meant:
            requests.request_command(desk, reader, said.command)


def _help(desk: Desk, address: str, trouble: str | None = None, problem: str | None = None) -> None:
    if requests.may_answer(desk, address, "help"):
        theirs = _subscriptions(desk, address)
        ids = {reader.list_id for reader in theirs}
        lists = [one.settings for one in desk.site.lists.values() if one.id in ids or one.public]
        values = {"address": address, "trouble": trouble, "problem": problem, "lists": lists}
        desk.post(address, desk.render("help", _language(desk, theirs), **values))


def _subscriptions(desk: Desk, address: str) -> list[Reader]:
    known = (reader for reader in readers_at(desk.db, address) if reader.list_id in desk.site.lists)
    return [reader for reader in known if membership.is_subscribed(desk.list_of(reader), reader)]


def _language(desk: Desk, theirs: list[Reader]) -> str:
    """That of the reader's list, or else the one that all lists share, or else the config's."""
    config = desk.site.config
    languages = {one.language for one in [desk.list_of(reader).settings for reader in theirs] or config.lists}
    return languages.pop() if len(languages) == 1 else config.language
