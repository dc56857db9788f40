"""The `[dkim]` table: the key that signs outgoing mail."""

from pydantic import Field

from digestbot.config.section import Section
from digestbot.config.values import LocalPath


class DkimSettings(Section):
    key_file: LocalPath
    """The private RSA key, as PEM. `digestbot init --dkim` makes one."""

    selector: str = Field("digestbot", pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]*$")
    """The name under which the public key is published in DNS."""

    domain: str | None = Field(None, pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]*$")
    """The signing domain. With none, it is that of `address`."""
