"""Which recipients the bot takes mail for, and which mail at an intake address is a post."""

import re
from email.utils import parseaddr

from digestbot.config.lists import ListSettings
from digestbot.render.headers import OWN_MAIL_HEADER
from digestbot.store.site import MailingList, Site
from digestbot.tokens import token_in

_HEAD_END = re.compile(rb"\n\r?\n")
_TELLING = re.compile(
    rb"\n(from|content-type|%b):([^\n]*(?:\n[ \t][^\n]*)*)" % OWN_MAIL_HEADER.encode(), re.IGNORECASE
)
_ROBOTS = ("-request", "-confirm", "-owner", "-bounces", "-join", "-leave", "-subscribe", "-unsubscribe")


def list_at(site: Site, recipient: str) -> MailingList | None:
    return next((one for one in site.lists.values() if one.settings.intake == recipient), None)


def is_for_the_bot(site: Site, recipient: str) -> bool:
    address = site.config.address
    return recipient == address or token_in(recipient, address) is not None


def is_post(raw: bytes, sender: str, settings: ListSettings) -> bool:
    """False for bounces, for the list software's own mail, and for digestbot's."""
    end = _HEAD_END.search(raw)
    found = _TELLING.findall(b"\n" + raw[: end.start() if end else None])
    fields = {name.lower(): " ".join(value.decode("latin-1").lower().split()) for name, value in found}
    kind = fields.get(b"content-type", "")
    if not sender or OWN_MAIL_HEADER.lower().encode() in fields or kind.startswith("multipart/report"):
        return False
    local, _, domain = parseaddr(fields.get(b"from", "")[-1000:])[1].partition("@")
    name, _, list_domain = settings.address.partition("@")
    mailbox, plus, _ = local.partition("+")
    robots = (f"owner-{name}", *(name + role for role in _ROBOTS))
    from_software = domain == list_domain and (mailbox in robots or (mailbox == name and bool(plus)))
    return not from_software and local != "mailer-daemon"
