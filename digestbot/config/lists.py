"""A `[[lists]]` table, and the settings that the top of the file gives to all lists."""

from string import Formatter
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from digestbot.config.schedule import parse_schedule
from digestbot.config.section import Section
from digestbot.config.thresholds import Thresholds
from digestbot.config.values import Address, AnyCase, ScheduleText, TimeZoneName, WebUrl
from digestbot.model.summary import Method


class ListDefaults(Section):
    schedule: ScheduleText = parse_schedule("monday 08:00")
    """When digests go out: `daily 08:00`, `monday 08:00` or `monthly 1 08:00`."""

    timezone: TimeZoneName = "UTC"
    """The time zone of the schedule, and of the dates in a digest."""

    language: Annotated[Literal["en", "de", "es"], AnyCase] = "en"
    """The language of the digest's own words: `en`, `de` or `es`."""

    method: Annotated[Method, AnyCase] = Method.AUTO
    """How threads are summarized: `auto`, `newman-blitzer` or `rhetorical`."""

    retention_days: int | None = Field(None, ge=1)
    """How long mail is kept. With none, for ever."""

    thresholds: Thresholds = Field(default_factory=Thresholds)
    """The thresholds of the digest and the methods."""


class ListSettings(ListDefaults):
    address: Address
    """The address that members post to."""

    name: str | None = None
    """What digests call the list. With none, the part of its address before the @."""

    intake: Address | None = None
    """The secret address at which the list's posts come in by SMTP or LMTP. Subscribe it to the list."""

    public: bool = False
    """Whether anyone may subscribe and read the pages."""

    archive_url: WebUrl | None = None
    """The address of a message in the list's archive, with `{message_id}` or HyperKitty's `{hash}` in it.
    With none, a post's Archived-At header is used."""

    @field_validator("archive_url")
    @classmethod
    def _check_pattern(cls, pattern: str) -> str:
        fields = {field[1:] for field in Formatter().parse(pattern) if field[1] is not None}
        if not fields or not fields <= {("message_id", "", None), ("hash", "", None)}:
            raise ValueError(f'"{pattern}" must have {{message_id}} or {{hash}} where the message is named.')
        return pattern

    @property
    def title(self) -> str:
        return self.name or self.address.partition("@")[0]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def inheriting(self, defaults: dict[str, object]) -> "ListSettings":
        """This list, with `defaults` wherever it says nothing itself."""
        merged = {key: value for key, value in defaults.items() if key not in self.model_fields_set}
        if isinstance(shared := defaults.get("thresholds"), Thresholds):
            own = {key: getattr(self.thresholds, key) for key in self.thresholds.model_fields_set}
            merged["thresholds"] = shared.model_copy(update=own)
        return self.model_copy(update=merged)
