"""What is learned about a list from its own mail."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Habits:
    tags: tuple[str, ...] = ()  # what the list puts in subjects, in lower case and without the brackets
    names: dict[str, str] = field(default_factory=dict)  # an address, or a folded name, to the name to show
    boilerplate: frozenset[str] = frozenset()  # footers, signatures and disclaimers that repeat
