"""`summarize`."""

import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import click

from digestbot.cli.archives import read_each
from digestbot.cli.dates import date_range
from digestbot.cli.output import progress_bar, show, tell
from digestbot.cli.root import (
    ARCHIVE,
    DEFAULT_CONFIG,
    config_option,
    config_path,
    current_config,
    examples,
    root,
)
from digestbot.errors import DigestbotError
from digestbot.model.mail import Mail
from digestbot.model.summary import Method


@root.command(
    epilog=examples(
        "digestbot summarize 2026-03.txt.gz --min-messages 8",
        "digestbot summarize ~/Maildir/.dev --since 2026-03-01 --format html > threads.html",
    )
)
@click.argument("archives", metavar="ARCHIVE...", nargs=-1, required=True, type=ARCHIVE)
@click.option(
    "--format", "format_", type=click.Choice(["text", "markdown", "html", "json"], False), default="text"
)
@click.option(
    "--words", type=click.IntRange(1), default=150, show_default=True, help="The most words a thread gets."
)
@click.option(
    "--min-messages", type=click.IntRange(1), default=1, show_default=True, help="Leave out shorter threads."
)
@click.option("--method", type=click.Choice([one.value for one in Method], False), help="[default: auto]")
@click.option("--since", type=date_range, metavar="DATE", help="Leave out mail from before this day.")
@click.option("--until", type=date_range, metavar="DATE", help="Leave out mail from after this day.")
@config_option
def summarize(
    archives: tuple[Path, ...],
    format_: str,
    words: int,
    min_messages: int,
    method: str | None,
    since: tuple[datetime, datetime] | None,
    until: tuple[datetime, datetime] | None,
) -> None:
    """Summarize the threads in mail archives.

    It needs no config and stores nothing. Where there is a config, it takes the method, the thresholds and
    the limits from the top of it.
    """
    from digestbot.config.limits import Limits
    from digestbot.config.lists import ListDefaults
    from digestbot.mail.parse import parse
    from digestbot.render.report import as_json, as_text
    from digestbot.summarize.report import Request, report_on

    if since and until and since[0] > until[1]:
        raise click.UsageError("--since is later than --until.")
    config = current_config() if config_path() != DEFAULT_CONFIG or DEFAULT_CONFIG.exists() else None
    settings, limits = (config, config.limits) if config else (ListDefaults(), Limits())
    mails: list[Mail] = []

    def take(messages: Iterator[bytes], complain: Callable[[str], None]) -> None:
        for ordinal, raw in enumerate(messages, 1):
            try:
                mail = parse(raw, limits)
            except DigestbotError as error:
                complain(f"message {ordinal}: {error}")
                continue
            if (not since or mail.date >= since[0]) and (not until or mail.date <= until[1]):
                mails.append(mail)

    whole = read_each(archives, limits, take)
    if not whole and not mails:
        sys.exit(1)
    full_topics = format_ in ("json", "html")
    request = Request(
        Method(method or settings.method), settings.thresholds, words, min_messages, full_topics
    )
    with progress_bar("Summarizing", len(mails)) as advance:
        reports = list(report_on(mails, request, advance))
    if not reports:
        tell("No thread is left to summarize. Check --since, --until and --min-messages.")
    show(as_json(reports) if format_ == "json" else as_text(reports, markdown=format_ == "markdown"))
    sys.exit(0 if whole else 1)
