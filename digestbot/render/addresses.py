"""Keeps mail addresses off pages, which harvesters read: also those that an archive or a link disguises."""

import re

from digestbot.render.plain import printable, without_addresses

_DOMAIN = r"(?:[\w-]{1,63}(?:\.| dot | ?[\[(]dot[\])] ?)){1,8}[^\W\d_]{2,24}(?![\w-])"
_DISGUISED = re.compile(
    rf"""(?:%40|%2540|&\#0?64;|＠|(?<=["'])@|\ ?[\[({{<]at[\])}}>]\ ?|\ @\ ){_DOMAIN}""", re.I
)
# Pipermail writes "name at host", or "name en host" in Spanish. Endings that are also those of files are
# left alone, as is a host with a path.
_SPELLED = re.compile(
    r"(?<![\w.+=-])([\w.+=-]+)\s(?:at|AT|en)\s(?!www\.)(?:[\w-]{1,63}(?:\.| dot | DOT )){1,8}"
    r"(?:com|org|net|edu|gov|mil|int|info|biz|name|dev|(?!py|so|sh|cc|rb|js|md)[a-z]{2})(?![\w/(-]|\.\w)"
)
_BEFORE_A_PLACE = re.compile(
    r"look|looks|looked|looking|available|hosted|found|is|are|it|them|here|online|up|page|site|server|"
    r"está|disponible",
    re.IGNORECASE,
)


def masked(text: str, keep: str = "") -> str:
    """Printable `text`, with "…" for the domain of each address other than `keep`."""
    text = _DISGUISED.sub("@…", without_addresses(printable(text), keep))
    return _SPELLED.sub(
        lambda found: found[0] if _BEFORE_A_PLACE.fullmatch(found[1]) else f"{found[1]}@…", text
    )
