"""Sorts a body's lines into the author's, the quoted and the dropped, without what is learned of a list."""

from digestbot.mail.attributions import mark_attributions
from digestbot.mail.code import mark_blocks
from digestbot.mail.earlier import Earlier
from digestbot.mail.footers import drop_footers
from digestbot.mail.history import mark_history
from digestbot.mail.lines import KEPT, UNQUOTED, Line, Zone, runs, split_lines
from digestbot.mail.lost_marks import mark_pasted_passages, mark_wrapped_tails
from digestbot.mail.notices import drop_notices
from digestbot.mail.quote_marks import mark_quotes, spare_prompts
from digestbot.mail.signatures import drop_delimited
from digestbot.model.mail import Mail


def sort_lines(mail: Mail, earlier: Earlier) -> list[Line]:
    lines = split_lines(mail.body)
    drop_notices(lines, mail.body)
    mark_blocks(lines, mail.body)
    mark_quotes(lines, mail.body)
    mark_attributions(lines)
    is_reply = bool(mail.references) or mail.subject[:3].lower() == "re:"
    spare_prompts(lines, earlier, is_reply)
    mark_history(lines, mail, earlier)
    mark_wrapped_tails(lines, earlier)
    for run in runs(lines, UNQUOTED):
        drop_footers(lines[run], has_text_above=run.start > 0, ends_body=run.stop == len(lines))
        drop_delimited(lines[run], has_text_above=run.start > 0)
    mark_pasted_passages(lines, mail, earlier)
    return lines


def endings(lines: list[Line]) -> list[list[Line]]:
    """The stretches that a signature may end: the author's last, and their first if a quote follows it."""
    regions = [run for run in runs(lines, UNQUOTED) if any(line.zone in KEPT for line in lines[run])]
    is_top_post = len(regions) > 1 and lines[regions[0].stop].zone is Zone.ATTRIBUTION
    return [lines[run] for run in regions[:1] * is_top_post + regions[-1:]]
