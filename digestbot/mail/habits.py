"""Learns a list's habits from its mail."""

from collections.abc import Sequence
from itertools import groupby

from digestbot.cores import ONE_CORE, Cores
from digestbot.mail.authors import learn_names
from digestbot.mail.boilerplate import learn_boilerplate
from digestbot.mail.subjects import learn_tags
from digestbot.model.habits import Habits
from digestbot.model.mail import Mail


def learn_habits(mails: Sequence[Mail], cores: Cores = ONE_CORE) -> Habits:
    """The same for any order of `mails`, and however often one of them is repeated."""

    def likeness(mail: Mail) -> tuple[str, ...]:
        return mail.id, mail.subject, mail.author, mail.address, mail.body, mail.kind

    ordered = sorted(
        (mail for mail in mails if not mail.kind.hidden), key=lambda mail: (likeness(mail), mail.date)
    )
    shown = [next(copies) for _, copies in groupby(ordered, likeness)]
    return Habits(
        learn_tags(mail.subject for mail in shown), learn_names(shown), learn_boilerplate(shown, cores)
    )
