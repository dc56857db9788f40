"""A made-up discussion that tests post to the bot."""

from datetime import timedelta

from tests.builders import raw_mail

PEOPLE = ["Ann Archer", "Bob Baker", "Cat Cooper", "Dan Dyer"]
REMARKS = [
    "I propose that we move the nightly builds from the old cluster to rented runners.",
    "Rented runners would cost the project about ninety euros a month at our current load.",
    "The old cluster failed eleven nightly builds in March because its disks were full.",
    "Rented runners cannot reach the hardware lab, so the driver tests would need a tunnel.",
    "A tunnel to the hardware lab would need approval from the university network office.",
    "The nightly builds finish in twenty minutes on rented runners, and in two hours on the cluster.",
    "Our sponsor has offered to pay for the rented runners until the end of next year.",
    "I can keep one cluster machine running for the driver tests in the hardware lab.",
    "The signing keys for nightly builds must never be copied onto rented runners.",
    "Signing could stay on the release server, which fetches each finished nightly build.",
    "The network office has now approved the tunnel between the runners and the hardware lab.",
    "We have decided to move the nightly builds to rented runners on the first of June.",
]


def remark(index, now):
    """One post of the discussion. Each answers the one before it."""
    name = PEOPLE[index % len(PEOPLE)]
    return raw_mail(
        f"runners-{index}@example.org",
        f"{'Re: ' if index else ''}Moving the nightly builds",
        REMARKS[index],
        author=f"{name} <{name.split()[0].lower()}@example.org>",
        parent=f"runners-{index - 1}@example.org" if index else None,
        date=now - timedelta(minutes=len(REMARKS) - index),
    )


def note(name, now, body="The meeting room is on the second floor this time.", **options):
    """A post that starts a thread of its own, with `name` as its subject."""
    return raw_mail(f"{name.replace(' ', '-')}@example.org", name, body, date=now, **options)
