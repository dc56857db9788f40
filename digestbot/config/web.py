"""The `[web]` table: pages, feeds and one-click links."""

from digestbot.config.section import Section
from digestbot.config.values import Endpoint, HostAndPort, WebUrl


class WebSettings(Section):
    listen: HostAndPort = Endpoint("127.0.0.1", 8080)
    """Where the pages are served. Put a reverse proxy with TLS in front."""

    url: WebUrl | None = None
    """The address at which readers reach the pages. With none, links in mail do not lead to them."""

    @property
    def base(self) -> str | None:
        return self.url.rstrip("/") if self.url else None
