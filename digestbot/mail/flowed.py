"""Plain text as it was before its mailer wrapped or signed it."""

import re

_SIGNED_OPENING = re.compile(r"^-----BEGIN PGP SIGNED MESSAGE----- *\n(?>\w+: .*\n)*+\n?", re.M)
_SIGNATURE_OPENING = "\n-----BEGIN PGP SIGNATURE-----"
_SIGNATURE_END = "\n-----END PGP SIGNATURE-----"


def unflow(text: str, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next line of the same quote depth."""
    paragraphs: list[tuple[int, list[str]]] = []
    goes_on = False
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        # Mailers that quote with "> > " leave the inner marks in the content.
        if (
            not (goes_on and paragraphs[-1][0] == depth)
            or content in ("-- ", "")
            or (depth and content[0] == ">")
        ):
            paragraphs.append((depth, []))
        goes_on = content.endswith(" ") and content != "-- " and bool(content.strip("> "))
        paragraphs[-1][1].append(content[:-1] if goes_on and delete_space else content)
    return "\n".join(_line(depth, "".join(pieces)) for depth, pieces in paragraphs)


def _line(depth: int, content: str) -> str:
    if depth:
        return f"{'>' * depth} {content}" if content else ">" * depth
    return f" {content}" if content.startswith(">") else content  # such as a prompt, which is no quote


def without_armor(text: str) -> str:
    """The text of a message that is signed inline (RFC 4880, section 7)."""
    opening = _SIGNED_OPENING.search(text) if "BEGIN PGP SIGNED" in text else None
    if opening is None:
        return text
    signed, _, rest = text[opening.end() :].partition(_SIGNATURE_OPENING)
    return (
        text[: opening.start()]
        + re.sub(r"(?m)^- (?=-|From )", "", signed)
        + rest.partition(_SIGNATURE_END)[2]
    )
