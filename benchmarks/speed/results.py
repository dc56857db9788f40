"""The three kinds of result, and their tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar


def figure(value: float, unit: str = "") -> str:
    text = f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
    return text + unit


@dataclass(frozen=True)
class Versus:
    """`ours` and `theirs` are costs, such as seconds, unless the unit is a rate."""

    TITLE: ClassVar = "Beside the peers"
    HEAD: ClassVar = ("work", "digestbot", "peer", "its figure", "times better", "target")

    work: str
    ours: float
    peer: str
    theirs: float
    unit: str
    at_least: float | None = None

    def cells(self) -> tuple[str, ...]:
        ratio = self.ours / self.theirs if self.unit == "/s" else self.theirs / self.ours
        target = _verdict(self.at_least, ratio >= self.at_least) if self.at_least else ""
        ours, theirs = figure(self.ours, self.unit), figure(self.theirs, self.unit)
        return self.work, ours, self.peer, theirs, figure(ratio), target


@dataclass(frozen=True)
class Growth:
    TITLE: ClassVar = "Growth"
    HEAD: ClassVar = ("work", "usual", "grown or busy", "ratio", "at most")

    work: str
    usual: float
    grown: float
    unit: str
    at_most: float | None = None

    def cells(self) -> tuple[str, ...]:
        ratio = self.grown / self.usual
        target = _verdict(self.at_most, ratio <= self.at_most) if self.at_most else ""
        return self.work, figure(self.usual, self.unit), figure(self.grown, self.unit), figure(ratio), target


@dataclass(frozen=True)
class Timing:
    TITLE: ClassVar = "Every command, page and format"
    HEAD: ClassVar = ("work", "time", "notes")

    work: str
    seconds: float
    notes: str = ""

    def cells(self) -> tuple[str, ...]:
        return self.work, figure(1000 * self.seconds, " ms"), self.notes


Result = Versus | Growth | Timing


def as_markdown(results: Sequence[Result]) -> str:
    tables = []
    for kind in (Versus, Growth, Timing):
        if rows := [result.cells() for result in results if isinstance(result, kind)]:
            lines = (f"| {' | '.join(row)} |" for row in (kind.HEAD, ["---"] * len(kind.HEAD), *rows))
            tables.append(f"## {kind.TITLE}\n\n" + "\n".join(lines))
    return "\n\n".join(tables)


def _verdict(target: float, met: bool) -> str:
    return f"{target:g}, {'met' if met else '**missed**'}"
