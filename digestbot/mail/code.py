"""Tells code, diffs, logs and tables from prose."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from digestbot.mail.length import UNSPACED
from digestbot.mail.lines import LOOKED_AT, Line, Zone, assign, is_rule

_DIFF_START = re.compile(r"diff -\S+ |Index: \S+\s*$|@@ -\d|\*{15}\s*$|\d+(?:,\d+)?[acd]\d+(?:,\d+)?\s*$")
_DIFF_LINE = re.compile(
    r"[-+ \t@!\\]|diff |[Ii]ndex|={20}|\*\*\*|(?:new|old|deleted) (?:file )?mode|similarity |rename |copy "
    r"|Binary files|RCS file|retrieving rev|Only in "
)
_PLAIN_DIFF_LINE = re.compile(r"[<>\\]|---\s*$|\d+(?:,\d+)?[acd]\d")
_SHORTLOG = re.compile(r"\w[\w .'-]{2,50} \(\d+\):$")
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
    | [\w.]*(?:Error|Exception|Warning)(?::|\ in\ \S+\(|\ messages?:)
    | (?:ERROR|WARNING|INFO|DEBUG|FATAL|BUG)\s?:
    | (?:error|warning|fatal|note|[EW]):\  | \*\*\ exception | \*\*\*\ \[ | CMake\ (?:Error|Warning)
    | [\w./\\+-]+\.\w+:\d+[:,\ ] | [\w./+-]+\.\w+\(\d+[,)] | (?:g?make(?:\[\d+\])?|bash|sh|ld|/[\w./-]+):\s
    | checking\ .*\.\.\.\  | --\ (?:[A-Z]\w*\ [a-z]|Found|Performing|Installing|Using) | Copyright\ \(
    | [A-Z][a-z]+(?:-[a-z]+)*-[Bb]y:\  | (?:Fixes|Link|Closes|C[Cc]|Change-Id|Message-I[Dd]|Content-[\w-]+
        |Author|Modified
        |Added|URL|Date|From|Subject|To):\s
    | commit:?\ [0-9a-f]{7,40}\b(?:\ upstream.)?\s*$ | \d+\ files?\ changed | \S+\ +\|\ +(?:\d+|Bin)\b
    | (?:create|delete)\ mode\ \d | \[\d+/\d+\]\  | [-dl][-r][-w][-xs][-r][-w][-xs]
    | (?:def|class)\ \w+[(:] | import\ [\w.]+(?:\ as\ \w+|(?:,\ \w+)*);?\s*$ | from\ [\w.]+\ import[ ]
    | (?:if|elif|while|for|with|except)\b[^.,]*[(\[=_].*:\s*$ | for\ \w+(?:,\ \w+)?\ in\ \S+:\s*$
    | (?:else|try|finally|except(?:\ [A-Z]\w+)?):\s*$ | (?:return|raise|assert|print|yield)\ \S+\s*$
    | (?:if|for|while|switch)\ ?\(.*[){]\s*$ | -(?:module|export|spec|define|record|include)\b
    | (?:sudo|apt-get|apt|pip3?|dnf|yum|pacman)\ (?:-|install|apt|make|[\w-]+\ [-/]|\S+\s*$)
    | git\ (?:clone|checkout|pull|fetch)\ \S+\s*$ | (?:cd|ls|rm|cp|mv|mkdir|export|gcc|cmake|make)\ \S+\s*$
    | [\w.$@\[\]"',*>-]{1,60}\ ?(?:<<?-|[:+|]=) | </?[a-zA-Z][\w:-]*(?:\ [\w:-]+=|/?>\s*(?:<|$)) | <[?!]
    | [{}] | [^|]{0,40}\|[^|]*\ {2}\| | \|.*\| | \+-{3} | `[^`]*`\s*$ | checking\ .*\ \.\.\.
    | \*\ [A-Z][a-z]{2}\ [A-Z][a-z]{2}\ +\d+\ \d{4}\ | [\w.]+\+0x[0-9a-f]+/0x
    )""",
    re.X,
)
_LOG_LEVEL = re.compile(r"\[(?:INFO|WARNING|ERROR|DEBUG)\\?\] \\?\[")
_ENDS_AS_CODE = re.compile(r"(?:[)\]\w\"']\ ?\{|[)\]];|\s\\|\)\ ?->|\*/|%>%|:\d\d\ [+-]\d{4}\)|[=_(].*\w;)$")
_ASSIGNMENT = re.compile(r"\s*(?:[\w*:<>]+ ){0,2}[\w.$@\[\]\"'*>-]{1,60} ?=[^=]|\s*[\w.:$>-]{1,60}\(")
_SYNTAX = re.compile(r"\w[(\[]| [-+*|]?= |^\s*(?:if|for|while|with|import|print|return) .*[\w)]:?$")
_COLUMN_GAP = re.compile(r"[^\s.?!:,)\"](?: {3,}|\s*\t)\s*(?=\S)")
_FIELD = re.compile(r"\s*[A-Za-z][\w ./()-]{0,24}?\s*:\s+\S")
_PLAIN_WORD = re.compile(
    r"[(\"'“‘«¿¡*_\[]{0,2}[^\W\d_]+(?:[-'’?\ufffd]{1,2}[^\W\d_]+){0,3}(?:/[^\W\d_]+)?[.,;:!?)\"'”’»*_\]…]{0,5}"
)
_UNSPACED_PROSE = re.compile(f"[{UNSPACED}]{{4}}|[\u0900-\u0dff]{{3}}")
_LINK = re.compile(r"\s*[<(\[]?\s?(?:https?://|ftp://|www\.)\S++(?: <\S++)?[\s>)\].,]*$")
_LINK_IN_TEXT = re.compile(r"<?(?:https?://|www\.)\S+")
_LOG = re.compile(r"\s*(?:[\[$#]|//|\S{0,60}(?i:error|warning|exception)\b|\S+:\d+:|\S+-by: )")
VOTE = re.compile(r"\s*[+-][01](?![\w.,]\d)\b")
_SENTENCE_END = re.compile(r"[.?!:。？！][)\"'”’»*]*\s*$")
BULLET = re.compile(
    r"\s*(?:[-*+•·–‣◦]+|o(?=\s\s|\s[A-Z])|\*\)|\(?\d{1,2}[.)]-?|\(?[a-z]\)|[a-z]\.(?=\s\s)|\[\d{1,2}\]:?)\s+"
)
FULL_LINE = 55  # a line as long as this was probably broken by wrapping
WIDEST_WRAP = 100  # columns; a longer line was not


def mark_blocks(lines: list[Line], body: str) -> None:
    """Marks diffs and fenced code first, so that nothing in them is taken for a quote or a signature."""
    if "```" in body or "#v+" in body or "{code" in body or "{noformat" in body or ",----" in body:
        fences = [number for number, line in enumerate(lines) if _FENCE.match(line.text[:LOOKED_AT])]
        for start, stop in zip(fences[::2], fences[1::2], strict=False):
            assign(lines[start : stop + 1], Zone.CODE)
    if "\n@@ " in body or "\n---" in body or "\n< " in body or "\ndiff " in body:
        _mark_diffs(lines)
    if "):\n  " in body:
        _mark_shortlogs(lines)


def _mark_shortlogs(lines: list[Line]) -> None:
    """git lists each author of a series, and below that the subjects of their patches."""
    inside = False
    for line in lines:
        indented = inside and not line.gap and line.text.startswith("  ")
        inside = indented or bool(_SHORTLOG.match(line.text))
        if inside:
            line.zone = Zone.CODE


def _mark_diffs(lines: list[Line]) -> None:
    goes_on = None
    for number, line in enumerate(lines):
        text = line.text
        if text[0] == ">" and goes_on is not _PLAIN_DIFF_LINE:
            goes_on = None
            continue
        below = lines[number + 1].text if number + 1 < len(lines) else ""
        if text.startswith("--- ") and any(
            each.text[:4] == "+++ " for each in lines[number + 1 : number + 3]
        ):
            goes_on = _DIFF_LINE
        elif _DIFF_START.match(text):
            style = _PLAIN_DIFF_LINE if text[0].isdigit() else _DIFF_LINE
            goes_on = style if style.match(below) else None
        elif goes_on and (text == "-- " or (line.gap and goes_on is _PLAIN_DIFF_LINE)):
            goes_on = None
        elif goes_on and not goes_on.match(text):
            # A mail program may have wrapped a long line of the diff.
            wrapped = not line.gap and below and not lines[number + 1].gap and goes_on.match(below)
            goes_on = goes_on if wrapped else None
        elif goes_on and (text.rstrip() == "--" or (line.gap and text[:2] == "--" and is_rule(line))):
            goes_on = None
        if goes_on:
            line.zone = Zone.CODE


def plain_share(text: str) -> tuple[int, float]:
    """How many plain words the text has, and their share of all that stands between its spaces."""
    if not text.isascii() and _UNSPACED_PROSE.search(text):
        return max(2, len(text) // 3), 1.0
    chunks = text.split()
    plain = sum(map(_is_plain_word, chunks))
    return plain, plain / max(1, len(chunks))


@lru_cache(maxsize=10_000)
def _is_plain_word(chunk: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(chunk))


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
    if _STARTS_AS_CODE.match(text) or ("[" in text and _LOG_LEVEL.search(text)):
        return True
    if text[-1:] in "{;\\>/%)" and _ENDS_AS_CODE.search(text[-80:]):
        return plain_share(text)[0] < 7
    if ("=" in text or "(" in text) and _ASSIGNMENT.match(text):
        plain, share = plain_share(text)
        return plain < 3 or share < 0.6
    if "   " in text or "\t" in text:
        bullet = BULLET.match(text)
        gaps = len(_COLUMN_GAP.findall(text, bullet.end() if bullet else 0))
        return gaps >= 2 and sum(map(str.islower, text.split())) < 4 * gaps
    return False


def mark_code(paragraph: Sequence[Line]) -> None:
    """Judges each line of a paragraph by its form, and then a doubtful one by its neighbours."""
    certain = [is_code(line.text) for line in paragraph]
    for number, line in enumerate(paragraph):
        above = paragraph[number - 1] if number and paragraph[number - 1].zone is Zone.OWN else None
        if certain[number]:
            below = paragraph[number + 1] if number + 1 < len(paragraph) and not certain[number + 1] else None
            certain[number] = not _is_within_sentence(line.text, above, below)
        if certain[number] or not _has_words(line, above):
            line.zone = Zone.CODE
    fields = [number for number, line in enumerate(paragraph) if _is_field(line.text)]
    if len(fields) >= 3 or len(fields) == len(paragraph) == 2:
        assign([paragraph[number] for number in fields], Zone.CODE)
    wordless = sum(line.zone is Zone.CODE and not _is_reference(line) for line in paragraph)
    if any(certain) or wordless >= 2:
        _absorb_fragments(paragraph)


def _is_wrapped(above: Line | None) -> bool:
    return above is not None and len(above.text) >= FULL_LINE and not ends_sentence(above.text)


def _is_within_sentence(text: str, above: Line | None, below: Line | None) -> bool:
    """Wrapping can bring any part of a sentence to the start of a line."""
    plain, share = plain_share(text[:LOOKED_AT])
    if _LOG.match(text[:LOOKED_AT]):
        return False
    if _is_wrapped(above):
        return (plain >= 4 and share >= 0.5) or (not text[0].isspace() and text.rstrip()[-1] in ".?")
    goes_on = below is not None and below.text[0].islower() and reads_as_prose(below.text)
    return goes_on and len(text) >= FULL_LINE and plain >= 6 and share >= 0.6


def _has_words(line: Line, above: Line | None) -> bool:
    text = line.text[:LOOKED_AT]
    if is_rule(line):
        return False
    if _is_wrapped(above):
        return True
    follows = above is not None and not ends_sentence(above.text)
    if "://" in text or "www." in text:
        if is_link(text):
            return follows or (above is not None and above.text.rstrip()[-1] == ":")
        text = _LINK_IN_TEXT.sub("", text)
    bullet = BULLET.match(text)
    plain, share = plain_share(text[bullet.end() :] if bullet else text)
    is_indented = text[:1].isspace() and not (bullet or follows)  # links may have been all that it held
    if is_indented and text.lstrip()[:1].islower() and _SYNTAX.search(text):
        return plain >= 8
    return share >= 0.5 or (plain >= 4 and share >= 0.35) or bool(VOTE.match(text))


def _is_field(text: str) -> bool:
    field = ":" in text and _FIELD.match(text[:LOOKED_AT])
    return bool(field and len(text[field.end() :].split()) <= 6 and not ends_sentence(text))


def _is_reference(line: Line) -> bool:
    """Links, addresses and rules stand beside prose as often as beside code."""
    return ("://" in line.text or "@" in line.text or is_rule(line)) and not is_code(line.text)


def _absorb_fragments(paragraph: Sequence[Line]) -> None:
    """Words among code, such as a message in a log, are code too unless they have a sentence's shape."""
    groups = [
        (is_words, list(group))
        for is_words, group in groupby(paragraph, lambda line: line.zone is Zone.OWN or _is_reference(line))
    ]
    for number, (is_words, stretch) in enumerate(groups):
        if not is_words or len(groups) == 1:
            continue
        first = stretch[0].text
        counts = [plain_share(line.text[:LOOKED_AT])[0] for line in stretch]
        long = sum(counts) >= 7 and max(counts) >= 6
        opens = first.lstrip()[0].isupper() and not (number and first[0].isspace())
        closes = any(ends_sentence(line.text) and not line.text.rstrip().endswith("...") for line in stretch)
        needed = 1 if number == 0 and (long or closes) else 3 if 0 < number < len(groups) - 1 else 2
        if long + opens + closes + (sum(counts) >= 25 and max(counts) >= 10) < needed:
            assign(stretch, Zone.CODE)
