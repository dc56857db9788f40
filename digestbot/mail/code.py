"""Tells code, diffs, logs and tables from prose."""

import re
from collections.abc import Sequence

from digestbot.mail.length import UNSPACED
from digestbot.mail.lines import LOOKED_AT, Line, Zone, assign, is_rule

_DIFF_START = re.compile(r"diff -\S+ |Index: \S+\s*$|@@ -\d|\*{15}\s*$|\d+(?:,\d+)?[acd]\d+(?:,\d+)?\s*$")
_DIFF_LINE = re.compile(
    r"[-+ \t\xa0@!\\]|diff |[Ii]ndex|={20}|\*\*\*|(?:new|old|deleted) (?:file )?mode|similarity |rename |copy "
    r"|Binary files|RCS file|retrieving rev|Only in "
)
_PLAIN_DIFF_LINE = re.compile(r"[<>\\]|---\s*$|\d+(?:,\d+)?[acd]\d")
_FENCE = re.compile(r"\s*(?:```\w*|#v[+-]|\{(?:code|noformat)[^}]*\}|,----.*|`----)\s*$")

# Forms that prose does not take, however many plain words they hold.
_STARTS_AS_CODE = re.compile(
    r"""\s*(?:
      [$%]\ [\w./~] | \#(?:include|define|if|endif|else|!|pragma|\d+\ +0x) | \#+'?\s | //\s | /\* | \*/ | %%
    | >>>\  | \.\.\.\ {2} | \((?:gdb|lldb|Pdb)\)\  | In\ \[\d+\]: | Out\[\d+\]: | [\w.@()-]{1,40}>\ \S
    | \[?[\w.-]+@[\w.-]+[:\ ][^\ ]*[$\#]\s | [A-Z]:\\\S*>
    | \[\s*\d+\.\d+\] | \[(?:INFO|WARN\w*|ERROR|DEBUG|TRACE|FATAL|\ *\d+%)\] | \[\[?\d+,\d*\]
    | \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d | \[?\d\d:\d\d:\d\d | [A-Z][a-z]{2}\ +\d+\ \d\d:\d\d:\d\d
    | Traceback\ \(most | File\ ".*",\ line\ \d | at\ [\w.$<>`]+\ ?\(.*\)(?:\s*$|\ \[|\ in\ )
    | [\w.]*(?:Error|Exception|Warning)(?::|\ in\ \S+\(|\ messages?:) | (?:ERROR|WARNING|INFO|DEBUG|FATAL|BUG)\s?:
    | (?:error|warning|fatal|note|[EW]):\  | \*\*\ exception | \*\*\*\ \[ | CMake\ (?:Error|Warning)
    | [\w./\\+-]+\.\w+:\d+[:,\ ] | [\w./+-]+\.\w+\(\d+[,)] | (?:g?make(?:\[\d+\])?|bash|sh|ld|/[\w./-]+):\s
    | checking\ .*\.\.\.\  | --\ (?:Found|Looking|Checking|Performing|Configuring|Installing|Using)\ 
    | [A-Z][a-z]+(?:-[a-z]+)*-[Bb]y:\  | (?:Fixes|Link|Closes|C[Cc]|Change-Id|Author|Date|From|Subject|To):\s
    | commit:?\ [0-9a-f]{7,40}\b(?:\ upstream.)?\s*$ | \d+\ files?\ changed | \S+\ +\|\ +(?:\d+|Bin)\b
    | (?:create|delete)\ mode\ \d | \[\d+/\d+\]\  | [-dl][-r][-w][-xs][-r][-w][-xs]
    | (?:def|class)\ \w+[(:] | import\ [\w.]+(?:\ as\ \w+|(?:,\ \w+)*);?\s*$ | from\ [\w.]+\ import\ 
    | (?:if|elif|while|for|with|except)\b[^.,]*[(\[=_].*:\s*$ | for\ \w+(?:,\ \w+)?\ in\ \S+:\s*$
    | (?:else|try|finally|except(?:\ [A-Z]\w+)?):\s*$ | (?:return|raise|assert|print|yield)\ \S+\s*$
    | (?:if|for|while|switch)\ ?\(.*[){]\s*$ | -(?:module|export|spec|define|record|include)\b
    | (?:sudo|apt-get|apt|pip3?|dnf|yum|pacman)\ (?:-|install|apt|make|[\w-]+\ [-/]|\S+\s*$)
    | git\ (?:clone|checkout|pull|fetch)\ \S+\s*$ | (?:cd|ls|rm|cp|mv|mkdir|export|gcc|cmake|make)\ \S+\s*$
    | [\w.$@\[\]"',*>-]{1,60}\ ?(?:<<?-|[:+|]=) | </?[a-zA-Z][\w:-]*(?:\ [\w:-]+=|/?>\s*(?:<|$)) | <[?!]
    | [{}] | \|.*\| | \+-{3}
    )""",
    re.X,
)
_ENDS_AS_CODE = re.compile(r"(?:[)\]\w\"']\ ?\{|[)\]];|\s\\|\)\ ?->|\*/|%>%|[=_(].*\w;)$")
_ASSIGNMENT = re.compile(r"\s*(?:[\w*:<>]+ ){0,2}[\w.$@\[\]\"'*>-]{1,60} ?=[^=]|\s*[\w.:$>-]{1,60}\(")
_COLUMN_GAP = re.compile(r"[^\s.?!:,)\"](?: {3,}|\s*\t)\s*(?=\S)")
_FIELD = re.compile(r"\s*[A-Za-z][\w ./()-]{0,24}?\s*:\s+\S")
_PLAIN_WORD = re.compile(
    r"(?<!\S)[(\"'“‘«¿¡*_\[]{0,2}[^\W\d_]+(?:[-'’/?\ufffd]{1,2}[^\W\d_]+){0,3}[.,;:!?)\"'”’»*_\]…]{0,5}(?!\S)"
)
_UNSPACED_PROSE = re.compile(f"[{UNSPACED}]{{4}}|[\u0900-\u0dff]{{3}}")
_LINK = re.compile(r"\s*[<(\[]?\s?(?:https?://|ftp://|www\.)\S+(?:\s?<\S+>)?\s?[>)\].,]*\s*$")
_SENTENCE_END = re.compile(r"[.?!:。？！][)\"'”’»*]*\s*$")
BULLET = re.compile(
    r"\s*(?:[-*+•·–‣◦]+|o(?=\s\s)|\(?\d{1,2}[.)]-?|\(?[a-z]\)|[a-z]\.(?=\s\s)|\[\d{1,2}\]:?)\s+"
)
FULL_LINE = 55  # a line as long as this was probably broken by wrapping


def mark_blocks(lines: list[Line], body: str) -> None:
    """Marks diffs and fenced code first, so that nothing in them is taken for a quote or a signature."""
    if "```" in body or "#v+" in body or "{code" in body or "{noformat" in body or ",----" in body:
        fences = [number for number, line in enumerate(lines) if _FENCE.match(line.text[:LOOKED_AT])]
        for start, stop in zip(fences[::2], fences[1::2], strict=False):
            assign(lines[start : stop + 1], Zone.CODE)
    if "\n@@ " in body or "\n---" in body or "\n< " in body or "\ndiff " in body:
        _mark_diffs(lines)


def _mark_diffs(lines: list[Line]) -> None:
    goes_on = None
    for number, line in enumerate(lines):
        text = line.text
        if text[0] == ">" and goes_on is not _PLAIN_DIFF_LINE:
            goes_on = None
            continue
        below = lines[number + 1].text if number + 1 < len(lines) else ""
        if _DIFF_START.match(text) or (text.startswith("--- ") and below.startswith("+++ ")):
            style = _PLAIN_DIFF_LINE if text[0].isdigit() else _DIFF_LINE
            goes_on = style if style.match(below) else None
        elif goes_on and (text == "-- " or (line.gap and goes_on is _PLAIN_DIFF_LINE)):
            goes_on = None
        elif goes_on and not goes_on.match(text):
            # A mail program may have wrapped a long line of the diff.
            wrapped = not line.gap and below and not lines[number + 1].gap and goes_on.match(below)
            goes_on = goes_on if wrapped else None
        elif goes_on and (text.rstrip() == "--" or (line.gap > 1 and is_rule(line))):
            goes_on = None
        if goes_on:
            line.zone = Zone.CODE


def plain_share(text: str) -> tuple[int, float]:
    """How many plain words the text has, and their share of all that stands between its spaces."""
    if not text.isascii() and _UNSPACED_PROSE.search(text):
        return max(2, len(text) // 3), 1.0
    plain = len(_PLAIN_WORD.findall(text))
    return plain, plain / max(1, len(text.split()))


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.rstrip()[-8:]))


def is_link(text: str) -> bool:
    return bool(_LINK.match(text[:LOOKED_AT]))


def reads_as_prose(text: str) -> bool:
    """Whether a text on its own is a few words or more of natural language."""
    plain, share = plain_share(text[:LOOKED_AT])
    return plain >= 3 and share >= 0.6 and not is_code(text)


def is_code(text: str) -> bool:
    """Whether a line has a form that only code, a log or a table has."""
    text = text[:LOOKED_AT].rstrip()
    if _STARTS_AS_CODE.match(text):
        return True
    if text[-1:] in "{;\\>/%" and _ENDS_AS_CODE.search(text[-80:]):
        return plain_share(text)[0] < 7
    if ("=" in text or "(" in text) and _ASSIGNMENT.match(text):
        plain, share = plain_share(text)
        return plain < 3 or share < 0.6
    if "   " in text or "\t" in text:
        return len(_COLUMN_GAP.findall(BULLET.sub("", " ".join([text.strip()]), 1))) >= 2
    return False


def mark_code(paragraph: Sequence[Line]) -> None:
    """Judges each line of a paragraph by its form, and then a doubtful one by its neighbours."""
    above: Line | None = None
    for line in paragraph:
        if not _is_prose(line, above):
            line.zone = Zone.CODE
        above = line
    fields = [line for line in paragraph if _is_field(line.text)]
    if len(fields) >= 3 or len(fields) == len(paragraph) == 2:
        assign(fields, Zone.CODE)
    if any(line.zone is Zone.CODE and not is_link(line.text) for line in paragraph):
        _absorb_fragments(paragraph)


def _is_prose(line: Line, above: Line | None) -> bool:
    text = line.text[:LOOKED_AT]
    follows = above is not None and above.zone is Zone.OWN and not ends_sentence(above.text)
    wrapped = follows and above is not None and len(above.text) >= FULL_LINE
    if is_rule(line):
        return False
    if is_code(text):
        # Wrapping can bring any word of a sentence to the start of a line.
        return wrapped and text[0].islower() and (plain_share(text)[1] >= 0.7 or ends_sentence(text))
    if wrapped:
        return True
    if is_link(text):
        return above is not None and above.zone is Zone.OWN and (follows or above.text.rstrip()[-1] == ":")
    bullet = BULLET.match(text)
    plain, share = plain_share(text[bullet.end() :] if bullet else text)
    return share >= 0.5 or (plain >= 4 and share >= 0.35) or text.strip(" .!") in ("+1", "-1", "+0", "-0")


def _is_field(text: str) -> bool:
    field = ":" in text and _FIELD.match(text[:LOOKED_AT])
    return bool(field and len(text[field.end() :].split()) <= 6 and not ends_sentence(text))


def _absorb_fragments(paragraph: Sequence[Line]) -> None:
    """Words among code, such as a message in a log, are code too unless they have a sentence's shape."""
    stretch: list[Line] = []
    code_above = False
    for line in [*paragraph, None]:
        if line and (line.zone is Zone.OWN or is_link(line.text)):
            stretch.append(line)
            continue
        code_below = line is not None and not is_rule(line)
        if stretch and (code_above or code_below):
            first, last = stretch[0].text, stretch[-1].text
            long = (
                sum(len(each.text.split()) for each in stretch) >= 7
                and max(len(each.text.split()) for each in stretch) >= 6
            )
            opens = first.lstrip()[0].isupper() and not (code_above and first[0].isspace())
            signs = long + opens + (ends_sentence(last) and not last.rstrip().endswith("..."))
            if signs < (3 if code_above and code_below else 2 if code_above or not long else 1):
                assign(stretch, Zone.CODE)
        stretch = []
        code_above = code_below
