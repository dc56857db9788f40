"""`import` beside notmuch and public-inbox. Each starts from an empty store, whose making is not timed."""

import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.inputs import messages_in, write_maildir, write_mbox
from benchmarks.speed.measuring import in_turn, run
from benchmarks.speed.results import Versus
from tests.bot import LIST

# public-inbox's own bulk import, which commits once and indexes on all cores.
_IMPORT_MBOX = """
use PublicInbox::Config;
use PublicInbox::InboxWritable;
my $inbox = PublicInbox::Config->new->lookup_name('list');
PublicInbox::InboxWritable->new($inbox)->import_mbox(\\*STDIN, 'mboxrd');
"""


def measure(bench: Bench) -> Iterator[Versus]:
    yield from _compare(bench, "one month of r-devel", bench.archive("r-devel")[:1], rounds=3)
    yield from _compare(bench, "ksummit-discuss", bench.archive("ksummit-discuss"))
    if not bench.small:
        yield from _compare(bench, "python-dev", bench.archive("python-dev"), 2)
        yield from _compare(bench, "io-uring", bench.archive("io-uring"), 2)


def _compare(
    bench: Bench, name: str, paths: list[Path], target: float | None = None, rounds: int = 1
) -> Iterator[Versus]:
    """The peers get the mail unpacked and in the form that they like best; digestbot gets it as it is."""
    raws = messages_in(paths)
    mbox, maildir = (
        write_mbox(bench.folder / "input.mbox", raws),
        write_maildir(bench.new_folder() / "m", raws),
    )
    os.sync()
    seconds = in_turn(
        lambda: _digestbot(bench, paths),
        lambda: _notmuch(bench.new_folder(), maildir),
        lambda: _public_inbox(bench.new_folder(), mbox, "full"),
        lambda: _public_inbox(bench.new_folder(), mbox, "basic"),
        rounds=rounds,
    )
    ours, notmuch, public_inbox, basic = (len(raws) / one for one in seconds)
    work = f"`import` {name}, {len(raws):,} messages"
    best, peer = max((notmuch, "notmuch"), (public_inbox, "public-inbox"))
    yield Versus(work, ours, peer, best, "/s", target)
    if target:
        yield Versus(work, ours, "public-inbox with no full-text index", basic, "/s")


def _digestbot(bench: Bench, paths: list[Path]) -> float:
    bot = bench.install()
    bot.cost("status")
    return bot.cost("import", LIST, *paths).seconds


def _notmuch(folder: Path, maildir: Path) -> float:
    (folder / "config").write_text(f"[database]\npath={folder}\nmail_root={maildir}\n")
    return run("notmuch", f"--config={folder}/config", "new", "--quiet").seconds


def _public_inbox(folder: Path, mbox: Path, level: str) -> float:
    environment = os.environ | {"HOME": str(folder), "PI_CONFIG": str(folder / "config")}
    inbox = ("list", folder / "inbox", "http://example.org/list", LIST)
    run("public-inbox-init", "-V2", f"--indexlevel={level}", *inbox, env=environment)
    with mbox.open("rb") as mail:
        return run("perl", "-e", _IMPORT_MBOX, stdin=mail, env=environment).seconds
