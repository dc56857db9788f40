"""Runs digestbot and its peers on the same input, turn by turn, and prints the results as Markdown.

python -m benchmarks.speed [ROW...]
"""

import argparse
import compileall
import os
import platform
import re
import signal
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import digestbot
from benchmarks.speed import (
    commands,
    growth,
    importing,
    intake,
    latency,
    memory,
    sending,
    summarizing,
    threads,
)
from benchmarks.speed.bench import Bench
from benchmarks.speed.results import as_markdown
from tests.shared import SHARED

ROWS = {
    "summarize": summarizing.measure,
    "import": importing.measure,
    "smtp": intake.measure_smtp,
    "lmtp": intake.measure_lmtp,
    "send": sending.measure,
    "memory": memory.measure,
    "store": growth.measure,
    "thread": threads.measure,
    "latency": latency.measure,
    "commands": commands.measure,
}


def hardware() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else platform.machine()}, "
        f"{gigabytes:.0f} GB, {platform.system()}, Python {platform.python_version()}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed", description=__doc__.partition("\n")[0]
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--small", action="store_true", help="a tenth of the made-up input, to try it out")
    # benchmarks.gold has this option too, but its libraries would share pages with the measured processes.
    parser.add_argument(
        "--data", type=Path, default=SHARED / "data", help="the folder that holds gold/ and archives/"
    )
    options = parser.parse_args()
    if not (options.data / "archives").is_dir():
        parser.error(f"{options.data} has no archives/ folder. docs/methods.md says what it holds.")
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"{unknown[0]} is not a row. Choose from {', '.join(ROWS)}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    compileall.compile_dir(Path(digestbot.__file__).parent, quiet=1)  # as an installed copy is
    results, failed = [], False
    for name in options.rows or ROWS:
        start = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="digestbot-speed-") as folder, redirect_stdout(sys.stderr):
            try:
                for result in ROWS[name](Bench(options.data.resolve(), Path(folder), options.small)):
                    print(" | ".join(result.cells()))
                    results.append(result)
            except (OSError, RuntimeError, AssertionError) as error:
                print(f"{name} failed: {error}")
                failed = True
            print(f"{name} took {time.monotonic() - start:.0f} s")
        os.sync()  # or the next row would wait for this one's files
    print(hardware(), as_markdown(results), sep="\n\n")
    sys.exit(1 if failed else 0)


main()
