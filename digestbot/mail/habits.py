"""Learns a list's habits from its mail."""

from collections.abc import Sequence

from digestbot.mail.authors import learn_names
from digestbot.mail.boilerplate import learn_boilerplate
from digestbot.mail.subjects import learn_tags
from digestbot.model.habits import Habits
from digestbot.model.mail import Mail


def learn_habits(mails: Sequence[Mail]) -> Habits:
    """The same for any order of `mails`, and however often one of them is repeated."""
    distinct = {
        (mail.id, mail.subject, mail.author, mail.address, mail.body): mail
        for mail in mails
        if not mail.kind.hidden
    }
    shown = [distinct[key] for key in sorted(distinct)]
    return Habits(learn_tags(mail.subject for mail in shown), learn_names(shown), learn_boilerplate(shown))
