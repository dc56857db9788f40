"""SMTP intake beside Postfix, and LMTP intake beside Mailman's LMTP runner, all loaded by smtp-source."""

from collections.abc import Iterator
from functools import partial

from benchmarks.speed.bench import Bench
from benchmarks.speed.measuring import in_turn, run
from benchmarks.speed.results import Versus
from digestbot.store.copying import count_messages
from tests.bot import INTAKE, LIST
from tests.integration.mailman import Mailman
from tests.integration.postfix import Postfix

# With these off, Mailman's LMTP runner has the machine to itself.
_OTHER_RUNNERS = (
    "archive", "bounces", "command", "digest", "in", "nntp", "out", "pipeline", "retry", "task", "virgin",
)  # fmt: skip
_LOADS = (("4 KB", 4096, 20, 1), ("4 KB", 4096, 1, 0.2), ("100 KB", 100_000, 20, 0.2))


def measure_smtp(bench: Bench) -> Iterator[Versus]:
    # Held mail is written to the queue and goes no further, so Postfix spends nothing on delivery.
    with Postfix(routes={".": "discard:"}, settings={"smtpd_client_restrictions": "static:HOLD"}) as postfix:
        for place, (size, length, connections, share) in enumerate(_LOADS):
            count = int(bench.scaled(4000) * share)
            load = partial(_rate, ["-s", connections, "-l", length], count)
            ours, theirs = in_turn(
                partial(_digestbot, bench, "smtp", load, count), partial(load, LIST, postfix.port)
            )
            work = f"SMTP intake, {size}, {connections} at a time"
            yield Versus(work, ours, "Postfix", theirs, "/s", None if place else 1)


def measure_lmtp(bench: Bench) -> Iterator[Versus]:
    with Mailman(smtp_port=1, plugin=False, idle=_OTHER_RUNNERS) as mailman:
        mailman.create_list(LIST)
        for connections, target in ((20, 8), (1, None)):
            options, count = ["-L", "-s", connections, "-l", 4096], bench.scaled(100 * connections + 1000)
            ours, theirs = in_turn(
                partial(_digestbot, bench, "lmtp", partial(_rate, options, count), count),
                partial(_rate, options, bench.scaled(300), LIST, mailman.lmtp_port),
            )
            yield Versus(
                f"LMTP intake, 4 KB, {connections} at a time", ours, "Mailman 3", theirs, "/s", target
            )


def _rate(options: list[object], count: int, recipient: str, port: int) -> float:
    envelope = ("-M", "client.example.net", "-f", "ann@example.net", "-t", recipient)
    return (
        count
        / run("/usr/sbin/smtp-source", "-d", *options, "-m", count, *envelope, f"127.0.0.1:{port}").seconds
    )


def _digestbot(bench: Bench, protocol: str, load: partial[float], count: int) -> float:
    """The tick runs meanwhile, and indexes what has come."""
    bot = bench.install()
    bot.configure(listen={protocol: f"127.0.0.1:{bot.port}"}, tick_seconds=0.5)
    with bot.serving():
        rate = load(INTAKE, bot.port)
    with bot.site() as site, site.database.read() as db:
        assert count_messages(db) == count, "not every message was stored"
    return rate
