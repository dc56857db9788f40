"""Takes a list's archives into the store."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from digestbot.errors import DigestbotError
from digestbot.mail.dates import sent_at
from digestbot.mail.limits import check_message
from digestbot.store.messages import Arrival, add_messages
from digestbot.store.site import MailingList, Site

# Small enough that mail by SMTP never waits long for the store.
_BATCH_MESSAGES = 200
_BATCH_BYTES = 2 * 1024 * 1024
_CLOCK_SKEW = timedelta(days=1)


@dataclass
class Imported:
    stored: int = 0
    repeats: int = 0
    refused: int = 0


class Importer:
    def __init__(self, site: Site, mailing_list: MailingList, now: datetime) -> None:
        self._site = site
        self._list = mailing_list
        self._now = now
        self._batch: list[Arrival] = []
        self.counts = Imported()

    def add(self, messages: Iterable[bytes], complain: Callable[[str], None]) -> None:
        """Whatever was read before `messages` raises is stored all the same."""
        size = 0
        try:
            for ordinal, raw in enumerate(messages, 1):
                try:
                    check_message(raw, self._site.config.limits)
                except DigestbotError as error:
                    self.counts.refused += 1
                    complain(f"message {ordinal}: {error}")
                    continue
                self._batch.append(self._arrival(raw))
                size += len(raw)
                if len(self._batch) >= _BATCH_MESSAGES or size >= _BATCH_BYTES:
                    self._flush()
                    size = 0
        finally:
            self._flush()

    def _arrival(self, raw: bytes) -> Arrival:
        date = sent_at(raw)
        if date and self._now - self._list.settings.schedule.length <= date <= self._now + _CLOCK_SKEW:
            return Arrival(raw)
        return Arrival(raw, context=True, arrived=date and min(date, self._now))

    def _flush(self) -> None:
        batch, self._batch = self._batch, []
        if batch:
            with self._site.database.write() as db:
                stored = add_messages(db, self._list.id, batch, self._now)
            self.counts.stored += stored
            self.counts.repeats += len(batch) - stored
