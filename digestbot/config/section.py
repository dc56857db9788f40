"""What every table of the config file has in common."""

from pydantic import BaseModel, ConfigDict

LONGEST_SECONDS = 1_000_000  # of any wait or interval: sockets and timers overflow at about twice that


class Section(BaseModel):
    """The string below a field explains it, and is its entry in `docs/configuration.md`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
