"""Other people's mail, which lies beside a developer's checkout and is never committed."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(path):
    """The file or folder at `path` in the public data. Skips the test where that is absent."""
    found = SHARED / "data" / path
    if not found.exists():
        pytest.skip(f"../shared/data/{path} is not beside this checkout")
    return found
