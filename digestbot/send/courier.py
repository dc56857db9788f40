"""Empties the outbox. A letter leaves it only once the relay has answered 250, or refused it for good."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain

from digestbot import clock
from digestbot.send.relay import LetterRefusedError, RelayError, Transport, open_transport
from digestbot.store import outbox
from digestbot.store.outbox import Queued
from digestbot.store.site import Site

_LONGEST_WAIT = timedelta(hours=1)


@dataclass
class Outcome:
    sent: int = 0
    deferred: int = 0
    refused: int = 0
    trouble: str | None = None  # the latest reason for which a letter did not leave


class Courier:
    def __init__(self, site: Site, stop: threading.Event | None = None) -> None:
        self._site = site
        self._database = site.database
        self._relay = site.config.relay
        self._stop = stop or threading.Event()

    def flush(
        self, *, wait: bool = False, early: bool = False, progress: Callable[[int], None] = lambda count: None
    ) -> Outcome:
        """Sends what is due, or with `early` all. If another process is sending, it returns or `wait`s."""
        outcome = Outcome()
        with self._database.lock("outbox", wait=wait) as held:
            letters = self._letters(early) if held else iter(())
            if not (first := next(letters, None)):
                return outcome
            try:
                with open_transport(self._site.config) as transport:
                    for queued in chain([first], letters):
                        self._send(transport, queued, outcome)
                        progress(1)
            except RelayError as error:
                outcome.trouble = str(error)
                now = clock.now()
                with self._database.write(durable=False) as db:
                    outbox.defer_all(db, now, now + timedelta(seconds=self._relay.retry_seconds), str(error))
            with self._database.write() as db:
                outbox.drop_unused_bodies(db)
        return outcome

    def _letters(self, early: bool) -> Iterator[Queued]:
        """The letters to send, no faster than the rate allows."""
        after, next_turn = 0, 0.0
        while True:
            with self._database.read() as db:
                batch = outbox.due_letters(db, None if early else clock.now(), after)
            if not batch:
                return
            for queued in batch:
                if self._stop.wait(max(0.0, next_turn - time.monotonic())):
                    return
                if self._relay.rate:
                    next_turn = time.monotonic() + 1 / self._relay.rate
                yield queued
            after = batch[-1].id

    def _send(self, transport: Transport, queued: Queued, outcome: Outcome) -> None:
        letter = queued.letter
        try:
            transport.deliver(letter.sender, letter.recipient, letter.as_bytes())
        except LetterRefusedError as refusal:
            self._not_taken(queued, refusal, outcome)
        else:
            with self._database.write(durable=False) as db:
                outbox.mark_sent(db, queued)
            outcome.sent += 1

    def _not_taken(self, queued: Queued, refusal: LetterRefusedError, outcome: Outcome) -> None:
        now = clock.now()
        outcome.trouble = str(refusal)
        expired = now - queued.created > timedelta(days=self._relay.give_up_days) and queued.attempts
        with self._database.write(durable=False) as db:
            if refusal.permanent or expired:
                outbox.give_up(db, queued, str(refusal), now)
                outcome.refused += 1
            else:
                wait = timedelta(seconds=self._relay.retry_seconds * 2 ** min(queued.attempts, 20))
                outbox.defer(db, queued, now + min(wait, _LONGEST_WAIT), str(refusal))
                outcome.deferred += 1
