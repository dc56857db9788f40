"""The lines that introduce a quote: "On Monday, Ann wrote:", and Outlook's block of headers."""

import re
from collections.abc import Sequence

from digestbot.mail.code import ends_sentence
from digestbot.mail.lines import LOOKED_AT, Line, Zone, assign, flow, is_rule, runs

# A dot stands for a letter with an accent, which many archives have turned into "?".
_VERB = re.compile(
    r"""(?<!\w)(?:
      wrote|writes|said|says|sez|posted|asked|asks|replied|typed|scribbled|opined|spake|quoth|commented
    | schrieb|schreibt|geschrieben|schreef|skrev|skriver|skrifa.i|kirjoitti|kirjutas|.crit|.crivait
    | escribi\S{0,2}|escribe|escreveu|escriure|escrit|scritto|scrive|scris|.rta|ra.{1,2}|rakst.ja|yazd.
    | nap.sal\S{0,4}|napisa\S{1,5}|pisze|p..e|написал\S{0,3}|пишет|пише|написа|έγραψε
    )(?!\w)|写道|寫道|書きました|작성""",
    re.X | re.I,
)
_OPENER = re.compile(
    r"\W{0,6}(?:On|At|In|Am|Le|El|Il|Em|Op|Den|Dne|D.a|Dnia|W dniu|P.|Pe|Στις|В|Quoting|Zitat von|Citando"
    r"|Citeren|Selon|Thus spake|Once upon a time|Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b|\W{0,4}\d{1,4}[-/. ]\w|[在\d]"
)
_NAMES_SOURCE = re.compile(
    r"\W{0,6}(?:Quoting|Zitat von|Citando|Citeren|Selon|Cytowanie|Цитирую|Thus spake|Excerpts from"
    r"|In (?:article|message|a message dated)|In \S+@\S+,|Responding to|Replying to|In reply to)\s"
)
_TIME = re.compile(
    r"\b\d{1,2}[:h]\d\d\b|\b\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b|\b\d{1,2},? (?:\w{3,10}\.? )?\d{4}\b"
)
_ADDRESS = re.compile(r"\w@[\w.]|\w (?:at|en) [\w-]+\.\w+\s?[>)]|@end\|ng")
_MACHINE_DATED = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?,? (?:\d\d?:\d\d GMT\S* \w|[^<>]{2,60}<[^<>]+>:?$)")
_TRACKER = re.compile(
    r"-{3,} ?(?:Comment #\d+ from|Additional Comments? (?:#\d+ )?From) |\S.{0,90}@\S+ changed:$"
)

_DIVIDER = re.compile(
    r"""[\W_]{0,40}(?:
      (?P<forward>(?:Begin\ |Start\ of\ )?forwarded\ (?:message|by\ .*)(?:\ from\ .*|\ follows)?
        |Weitergeleitete\ Nachricht|Mensaje\ reenviado|Message\ transf.r.|Messaggio\ inoltrato
        |Mensagem\ encaminhada|Doorgestuurd\ bericht|Anfang\ der\ weitergeleiteten\ \S+
        |Inicio\ del\ mensaje\ reenviado|D.but\ du\ message\ \S+|Пересылаемое\ сообщение)
      |Original[\ -]?(?:Message|Nachricht|Appointment|Mail|e-?mail)(?:\ Follows)?|Reply\ message
      |Urspr.{1,2}ngliche\ (?:Nachricht|Mail)|Mensaje\ original|Message\ d.origine|Message\ original|Mail\ original
      |Messaggio\ originale|Mensagem\ original|Missatge\ original|Oorspronkelijk\ bericht|Origineel\ bericht
      |Ursprungligt\ meddelande|Oprindelig\ meddelelse|Opprinnelig\ melding|Alkuper.inen\ viesti
      |Wiadomo..\ oryginalna|Oryginalna\ wiadomo..|P.vodn.\ zpr.va|Eredeti\ .zenet|Исходное\ сообщение
      |原始邮件|邮件原件|元のメッセージ|REPLY\ SEPARATOR
    )[\W_]*$""",
    re.X | re.I,
)
_FROM = (
    "from|von|de|da|van|fra|fr.n|od|l.hett.j.|felad.|kimden|от|від|από|发件人|寄件者|差出人|보낸 사람|sent by"
)
_FIELDS = (
    "sent|date|to|cc|subject|reply-to|gesendet|datum|an|betreff|enviado(?: el)?|enviad[ao](?: em)?|fecha|para"
    "|asunto|assunto|envoy.{1,2}|.|objet|sujet|pour|inviato|data|oggetto|verzonden|aan|onderwerp|skickat|till"
    "|.mne|sendt|til|emne|dato|l.hetetty|aihe|wys.ano|do|temat|komu|p.edm.t|отправлено|дата|кому|тема"
    "|发送时间|收件人|主题|日期|送信日時|宛先|件名|보낸 날짜|받는 사람|제목|newsgroups|message-id"
)
_FIELD = re.compile(rf"[\s*]*(?:(?P<sender>{_FROM})|{_FIELDS})[\s*?\ufffd]{{0,3}}[:：]", re.I)
_RUN_TOGETHER = re.compile(r"From: .*(?:Sent|Date): .*(?:To|Subject): ")
_LONGEST_HEADER = 16  # lines


def mark_attributions(lines: list[Line]) -> None:
    """Marks the attribution above each marked quote."""
    for run in runs(lines, {Zone.QUOTE}):
        above: list[Line] = []
        for line in reversed(lines[max(0, run.start - 4) : run.start]):
            if line.zone is not Zone.OWN:
                break
            above.insert(0, line)
            if line.gap:
                break
        assign(_attribution_in(above), Zone.ATTRIBUTION)


def _attribution_in(above: list[Line]) -> list[Line]:
    found: list[Line] = []
    for start in reversed(range(len(above))):
        text = flow(above[start:])
        first = above[start].text.strip()
        if len(text) > LOOKED_AT or (start < len(above) - 1 and first[-1] in ".?!" and not _is_dated(first)):
            break
        # Above a finished attribution, only a line that holds a part of it is taken as well.
        belongs = not found or _is_dated(first) or _ADDRESS.search(first) or first.endswith("<")
        if belongs and _introduces(text, alone=start == len(above) - 1):
            found = above[start:]
            if _OPENER.match(first) and not _ADDRESS.match(first):
                break
        elif found and len(flow(found).split()) > 3:
            break
    return found


def _is_dated(text: str) -> bool:
    return bool(_OPENER.match(text) and (_TIME.search(text) or _NAMES_SOURCE.match(text) or "@" in text))


def _introduces(text: str, *, alone: bool) -> bool:
    """Whether a text that stands right above a quote says no more than where that came from."""
    words = len(text.split())
    signs = bool(_TIME.search(text)) + bool(_ADDRESS.search(text))
    ending = text.rstrip(" -*=_/")[-1:]
    if _VERB.search(text):
        if ending in (":", "：") or _VERB.search(text.rsplit(None, 1)[-1]):
            return words <= 30 if signs else words <= (9 if alone else 6) or bool(_OPENER.match(text)) & alone
        return signs > 0 and words <= 20 and (ending == ">" or _is_dated(text))
    if _NAMES_SOURCE.match(text) or _MACHINE_DATED.match(text):
        return signs > 0 or ending == ":"
    if _FIELD.match(text):
        return alone or signs > 0
    if signs and ending in (":", "：") and words <= 22:
        return signs == 2 or _is_dated(text) or words <= 7
    return False


def attribution_length(lines: Sequence[Line], start: int) -> int:
    """The number of lines in an attribution at `start` that is certain without a quote mark below it."""
    first = lines[start].text.strip()
    if len(first) > LOOKED_AT or not (_OPENER.match(first) or "@" in first or first.endswith(">:")):
        return int(len(first) < 120 and first.endswith("wrote:") and bool(_ADDRESS.search(first)))
    for length in range(1, min(4, len(lines) - start) + 1):
        if length > 1 and (lines[start + length - 1].gap or not _is_dated(first)):
            break
        text = flow(lines[start : start + length])[:LOOKED_AT]
        dated, addressed = _TIME.search(text), _ADDRESS.search(text)
        closed = text.endswith((":", "：", "---")) and len(text.split()) <= 24
        if closed and (
            (_VERB.search(text) and (dated or addressed)) or (dated and addressed and ">" in text[-4:])
        ):
            return length
        if _MACHINE_DATED.match(text) and len(text.split()) <= 9 and not text.endswith("<"):
            return length
    return 0


def is_tracker_line(line: Line) -> bool:
    """Bugzilla's line above a comment, which is the author's own."""
    return bool(_TRACKER.match(line.text[:LOOKED_AT].rstrip()))


def is_forward(line: Line) -> bool:
    divider = _DIVIDER.match(line.text[:LOOKED_AT])
    return bool(divider and divider["forward"])


def header_length(lines: Sequence[Line], start: int) -> int:
    """The number of lines in a divider and its block of copied headers at `start`, or 0."""
    text = lines[start].text[:LOOKED_AT]
    if _DIVIDER.match(text) and (is_forward(lines[start]) or not text.strip()[0].isalpha() or ":" in text):
        return 1 + _fields_length(lines, start + 1, least=1)
    if ":" not in text and "：" not in text:
        return 0
    return 1 if _RUN_TOGETHER.search(text) else _fields_length(lines, start, least=2)


def _fields_length(lines: Sequence[Line], start: int, least: int) -> int:
    block = lines[start : start + _LONGEST_HEADER]
    if not block or not _FIELD.match(block[0].text):
        return 0
    length = count = 0
    has_sender = has_subject = False
    for number, line in enumerate(block):
        if field := _FIELD.match(line.text):
            if has_sender and field["sender"] and line.gap:
                break
            length, count = number + 1, count + 1
            has_sender = has_sender or bool(field["sender"])
            has_subject = has_subject or "subject" in field[0].lower()
        elif line.zone is Zone.QUOTE or is_rule(line) or (line.gap and (has_subject or number - length > 0)):
            break
        elif number == length and not line.gap and len(line.text) < 40 < len(block[number - 1].text) - 20:
            length += not ends_sentence(line.text)  # the tail of a wrapped field
    text = flow(block[:length])
    if least == 1:
        return length
    if "Subject: [PATCH" in text and "Sent:" not in text and "To:" not in text:
        return 0  # the output of git format-patch
    sure = count >= 3 or (count == 2 and bool(_ADDRESS.search(text)))
    is_notes = count >= 3 and has_subject and "cc:" in text  # Lotus Notes names the sender above the block
    return (
        length
        if sure and (has_sender or is_notes) and (count >= 4 or any(map(str.isdigit, text)) or has_subject)
        else 0
    )
