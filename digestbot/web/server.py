"""Runs the pages on the service's event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from digestbot.index.index import Index
from digestbot.store.site import Site
from digestbot.web.app import make_app

_CONNECTIONS = 200
_SECONDS_TO_FINISH = 5


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the service's."""
        yield


@asynccontextmanager
async def serving(
    site: Callable[[], Site], index: Callable[[], Index], healthy: Callable[[], bool]
) -> AsyncIterator[None]:
    """Does nothing without `[web]`. Raises OSError if the port cannot be opened."""
    if not (web := site().config.web):
        yield
        return
    config = uvicorn.Config(
        make_app(site, index, healthy),
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,  # paths hold tokens
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_CONNECTIONS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    family = socket.AF_INET6 if ":" in web.listen.host else socket.AF_INET
    with socket.create_server((web.listen.host, web.listen.port), family=family) as listening:
        server = _Server(config)
        running = asyncio.create_task(server.serve([listening]))
        try:
            yield
        finally:
            server.should_exit = True
            await running
