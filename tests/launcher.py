"""Runs the real command with a clock that a test can move: python launcher.py OFFSET_FILE ARGUMENT..."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from digestbot import clock
from digestbot.cli.main import main

offset = Path(sys.argv.pop(1))
clock.now = lambda: datetime.now(UTC) + timedelta(seconds=float(offset.read_text()))
main()
