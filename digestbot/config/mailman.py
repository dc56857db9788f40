"""The `[mailman]` table: the plugin's spool, and Mailman 3's REST API."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from digestbot.config.login import Login
from digestbot.config.section import LONGEST_SECONDS
from digestbot.config.values import LocalPath, WebUrl


class MailmanSettings(Login):
    spool: LocalPath | None = None
    """The folder into which the plugin writes posts: `spool` in the plugin's own file."""

    url: WebUrl | None = None
    """Mailman's REST API, such as `http://127.0.0.1:8001`. With it, members may subscribe to a closed list,
    and those who leave get no more. The login is `admin_user` and `admin_pass` from `mailman.cfg`."""

    poll_seconds: float = Field(600, gt=0, le=LONGEST_SECONDS)
    """How often `serve` fetches the rosters. It also does so just before a digest."""

    timeout_seconds: float = Field(30, gt=0, le=LONGEST_SECONDS)
    """How long to wait for an answer from the REST API."""

    @field_validator("url")
    @classmethod
    def _root(cls, url: str) -> str:
        if "@" in url:
            raise ValueError("a login does not belong in the URL. Use username, and password_env.")
        return url.rstrip("/").removesuffix("/3.1").removesuffix("/3.0")

    @model_validator(mode="after")
    def _check_login(self) -> Self:
        if self.url and not self.username:
            raise ValueError('url needs a login. Add username = "...", and password_env or password_file.')
        return self
