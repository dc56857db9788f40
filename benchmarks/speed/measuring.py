"""Clocks and gauges for whole processes. Memory is read from Linux's /proc."""

import re
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_LONGEST_SECONDS = 900
_SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peaks of the process and of its children, added up


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(*contenders: Callable[[], float], rounds: int = 3) -> list[float]:
    """Each one's median. They alternate, so that a slow minute of the machine costs all alike."""
    figures = [[contender() for contender in contenders] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*figures, strict=True)]


def run(*command: object, **options) -> Cost:
    """The cost of a command that must succeed."""
    peaks: dict[int, float] = {}
    done = threading.Event()
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL} | options
    start = time.perf_counter()
    with subprocess.Popen([*map(str, command)], stderr=subprocess.PIPE, **options) as process:

        def watch() -> None:
            while not done.wait(_SAMPLE_SECONDS):
                for pid in process_tree(process.pid):
                    peaks[pid] = _megabytes(pid, "status", "VmHWM") or peaks.get(pid, 0)
                if time.perf_counter() - start > _LONGEST_SECONDS:
                    process.kill()

        watcher = threading.Thread(target=watch)
        watcher.start()
        errors = process.communicate()[1]
        seconds = time.perf_counter() - start
        done.set()
        watcher.join()
    if process.returncode:
        raise RuntimeError(f"{command} ended with {process.returncode}: {errors[-2000:]!r}")
    return Cost(seconds, sum(peaks.values()))


def process_tree(pid: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):  # it may end at any moment
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from process_tree(int(child))


def megabytes_now(pids: Sequence[int]) -> float:
    """The proportional set size, which counts a shared page once."""
    return sum(_megabytes(pid, "smaps_rollup", "Pss") for pid in pids)


def _megabytes(pid: int, file: str, name: str) -> float:
    with suppress(OSError):
        if found := re.search(rf"^{name}:\s*(\d+) kB", Path(f"/proc/{pid}/{file}").read_text(), re.M):
            return int(found[1]) / 1024
    return 0
