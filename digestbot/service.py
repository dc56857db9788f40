"""Wires the parts together, and runs them until told to stop."""

import asyncio
import logging
import signal
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from datetime import UTC, datetime

import uvloop
from apscheduler.schedulers.background import BackgroundScheduler

from digestbot import clock
from digestbot.config.settings import Config
from digestbot.digest.due import lists_due, readers_due
from digestbot.errors import DigestbotError
from digestbot.index.index import Index
from digestbot.index.worker import Worker
from digestbot.readers.delivery import composer_for
from digestbot.receive.listener import Listener
from digestbot.send.courier import Courier
from digestbot.store.database import StoreError, describe
from digestbot.store.site import Site, attach, open_site
from digestbot.tokens import TOKEN

log = logging.getLogger(__name__)

_WORKER_IDLE_SECONDS = 120


class Service:
    def __init__(self, site: Site, worker: Worker) -> None:
        self.site = site
        self._worker = worker
        self._stopping = threading.Event()

    @property
    def index(self) -> Index:
        return Index(self.site, self._worker)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Listener]:
        listener = Listener(lambda: self.site)
        scheduler = BackgroundScheduler(timezone=UTC)
        tick = self.site.config.tick_seconds
        # Each job has its own thread, so that a slow relay or a huge thread holds up nothing else.
        for job, seconds in ((self._digests, tick), (self._outbox, min(tick, 1))):
            scheduler.add_job(
                self._surviving(job.__name__.lstrip("_"))(job),
                "interval",
                seconds=seconds,
                next_run_time=datetime.now(UTC),
                misfire_grace_time=None,
            )
        scheduler.start(paused=True)
        try:
            await listener.start()
            scheduler.resume()
            yield listener
        finally:
            self._stopping.set()
            await listener.stop()
            self._worker.close()
            await asyncio.to_thread(scheduler.shutdown)

    def reload(self, load: Callable[[], Config]) -> None:
        with self._surviving("the old config stays"):
            self.site = attach(load(), self.site.database)
            log.info("the config is reloaded")

    def _digests(self) -> None:
        site, index = self.site, self.index
        for mailing_list in index.lists_with_work():
            with self._surviving(mailing_list.settings.address):
                index.catch_up(mailing_list)
                index.analyse_waiting(mailing_list)
        now = clock.now()
        for mailing_list in lists_due(site, now):
            address = mailing_list.settings.address
            with (
                self._surviving(address),
                site.database.lock(f"digest-{mailing_list.id}", wait=False) as held,
            ):
                readers = readers_due(site, mailing_list, now) if held else []
                if readers and (made := composer_for(site, index, mailing_list, now).compose(readers)):
                    log.info("%s: digests made: %d", address, made)
        self._worker.rest(_WORKER_IDLE_SECONDS)

    def _outbox(self) -> None:
        outcome = Courier(self.site, self._stopping).flush()
        if outcome.sent:
            log.info("mails sent: %d", outcome.sent)
        if outcome.trouble:
            # The relay's words may repeat a signed return address, and logs hold no tokens.
            log.warning("not all mail was sent: %s", TOKEN.sub("…", outcome.trouble))

    @contextmanager
    def _surviving(self, what: str) -> Iterator[None]:
        """A step that fails has changed nothing, and the next tick tries it again."""
        try:
            yield
        except DigestbotError as error:
            if not self._stopping.is_set():
                log.error("%s: %s", what, error)
        except (StoreError, OSError) as error:
            log.error("%s: the store failed: %s", what, describe(error))
        except Exception:
            log.exception("%s failed", what)


@contextmanager
def open_service(config: Config) -> Iterator[Service]:
    # APScheduler warns of each tick that falls while the last one still runs, which is as intended.
    for noisy in ("apscheduler", "mail.log", "alembic"):
        logging.getLogger(noisy).setLevel(logging.ERROR)
    with open_site(config) as site, closing(Worker()) as worker:
        yield Service(site, worker)


def serve(load: Callable[[], Config]) -> None:
    """Runs until SIGTERM or SIGINT. SIGHUP loads the config again."""

    async def run(service: Service) -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stop.set)
        loop.add_signal_handler(signal.SIGHUP, loop.run_in_executor, None, service.reload, load)
        async with service.running():
            log.info("digestbot is ready")
            await stop.wait()
        log.info("digestbot has stopped")

    with open_service(load()) as service:
        uvloop.run(run(service))
