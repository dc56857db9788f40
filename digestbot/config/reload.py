"""The settings that a running service cannot change."""

from digestbot.config.settings import Config
from digestbot.errors import DigestbotError


def refuse_fixed_changes(running: Config, wanted: Config) -> None:
    """Half of a new config could be one that nobody wrote, so none of it is taken."""
    before, after = _fixed(running), _fixed(wanted)
    if changed := sorted(name for name in before | after if before.get(name) != after.get(name)):
        raise DigestbotError(f"{', '.join(changed)}: this changes only with a restart.")


def _fixed(config: Config) -> dict[str, object]:
    return {"data_dir": config.data_dir, "database": config.database, **config.endpoints}
