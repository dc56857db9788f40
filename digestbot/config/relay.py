"""The `[relay]` table: the server that takes digestbot's mail."""

from urllib.parse import urlsplit

from pydantic import Field, field_validator

from digestbot.config.login import Login
from digestbot.config.section import LONGEST_SECONDS
from digestbot.config.values import Endpoint, has_valid_port

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}


class RelaySettings(Login):
    url: str | None = None
    """`smtp://HOST:PORT`, `smtp+starttls://HOST:PORT` or `smtps://HOST:PORT`. With a login, `smtp://` to
    another machine needs STARTTLS too. With no URL, mail is written to the Maildir `outbox` in `data_dir`."""

    timeout_seconds: float = Field(60, gt=0, le=LONGEST_SECONDS)
    """How long to wait for an answer from the relay."""

    retry_seconds: float = Field(60, gt=0, le=LONGEST_SECONDS)
    """The wait after a first temporary failure. It doubles with each further one, up to an hour."""

    give_up_days: float = Field(5, gt=0, le=36_500)
    """How long a mail that the relay keeps deferring is tried. A digest's news then goes into the next."""

    rate: float | None = Field(None, ge=0.0001)
    """The most mails to send in a second. With none, as many as the relay takes."""

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if "@" in parts.netloc:
            raise ValueError("a login does not belong in the URL. Use username, and password_env.")
        if parts.scheme not in _PORTS or not parts.hostname or not has_valid_port(url.strip()):
            raise ValueError(
                f'"{url}" is not a relay. Write "smtp://HOST:25", "smtp+starttls://HOST:587" '
                'or "smtps://HOST:465".'
            )
        return parts.geturl()

    @property
    def scheme(self) -> str:
        return urlsplit(self.url or "").scheme

    @property
    def endpoint(self) -> Endpoint:
        parts = urlsplit(self.url or "")
        return Endpoint(parts.hostname or "", parts.port or _PORTS[parts.scheme])
