"""The routes."""

from collections.abc import Callable

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from digestbot.index.index import Index
from digestbot.store.site import Site


def make_app(site: Callable[[], Site], index: Callable[[], Index], healthy: Callable[[], bool]) -> ASGIApp:
    def health(request: Request) -> Response:
        return PlainTextResponse("ok\n") if healthy() else PlainTextResponse("unhealthy\n", 503)

    return Starlette(routes=[Route("/healthz", health)])
