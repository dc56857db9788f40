"""The `[listen]` table: where mail comes in."""

from typing import Self

from pydantic import model_validator

from digestbot.config.section import Section
from digestbot.config.values import HostAndPort, LocalPath


class ListenSettings(Section):
    smtp: HostAndPort | None = None
    """Where to take mail by SMTP. With neither this nor `lmtp`, it is `127.0.0.1:8025`."""

    lmtp: HostAndPort | None = None
    """Where to take mail by LMTP."""

    certificate: LocalPath | None = None
    """A PEM certificate chain. With one, the listeners offer STARTTLS."""

    key: LocalPath | None = None
    """The certificate's private key, unless it is in the same file."""

    metrics: HostAndPort | None = None
    """Where to serve `/metrics` for Prometheus, and `/healthz`. It names the lists: keep it private."""

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        if self.key and not self.certificate:
            raise ValueError('key has no certificate. Add certificate = "FILE".')
        return self
