"""Writes docs/configuration.md from the settings' docstrings. Run it as `python docs/configuration.py`."""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from digestbot.config.lists import ListDefaults
from digestbot.config.load import table_name, tables_of
from digestbot.config.settings import Config

PAGE = Path(__file__).with_suffix(".md")

INTRODUCTION = """\
# Configuration

<!-- Written by `python docs/configuration.py` from the docstrings in digestbot/config/. Edit those. -->

The config is one TOML file: `./digestbot.toml`, `$DIGESTBOT_CONFIG` or `--config`. `digestbot init` writes a
first one, and `digestbot check` names each mistake. A misspelt key is an error. Paths are relative to the
file. Passwords are never in it, but in the environment or in a file of their own.

```toml
address = "digest@example.org"
admin = "owner@example.org"
timezone = "Europe/Berlin"            # for all lists

[relay]
url = "smtp://127.0.0.1:25"

[[lists]]
address = "dev@example.org"
intake = "dev-k3x9w2q7fh@example.org"
public = true
schedule = "daily 07:30"              # for this list

[lists.thresholds]
long_thread = 6
```

SIGHUP makes `serve` read the file again. [Operations](operations.md) says which settings need a restart.
"""

_NOTES: dict[tuple[str, ...], str] = {
    ("lists",): "One table for each list. It may also set "
    + ", ".join(f"`{key}`" for key in ListDefaults.model_fields)
    + ", in the place of the values at the top of the file.",
    ("thresholds",): "`[lists.thresholds]`, below a list, overrides these key by key.",
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def page() -> str:
    tables = tables_of(Config)
    del tables["lists", "thresholds"]
    order = sorted(tables, key=lambda path: (path == ("thresholds",), path == ("limits",)))
    return "\n".join([INTRODUCTION, *(line for path in order for line in _section(path, tables))])


def explanations(table: type[BaseModel]) -> dict[str, str]:
    """The string below each field. Pydantic can read them too, but would do so at each start of digestbot."""
    found = {}
    for section in reversed(table.__mro__[: table.__mro__.index(BaseModel)]):
        for pair in pairwise(ast.walk(ast.parse(inspect.getsource(section)))):
            match pair:
                case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    found[key] = inspect.cleandoc(text)
    return found


def _section(path: tuple[str, ...], tables: dict[tuple[str, ...], type[BaseModel]]) -> Iterator[str]:
    yield f"## `{table_name(path)}`\n" if path else "## The top of the file\n"
    if path and (note := _NOTES.get(path) or explanations(tables[path[:-1]]).get(path[-1])):
        yield f"{note}\n"
    yield "| setting | default | meaning |\n| --- | --- | --- |"
    fields, explained = tables[path].model_fields, explanations(tables[path])
    for key, field in sorted(fields.items(), key=lambda item: not item[1].is_required()):
        if (*path, key) not in tables and not (path == ("lists",) and key in ListDefaults.model_fields):
            yield f"| `{key}` | {_default(field)} | {_meaning(field, explained[key])} |"
    yield ""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = float(f"{field.default:.3g}") if isinstance(field.default, float) else field.default
    return "none" if value in (None, ()) else f"`{json.dumps(value, default=str)}`"


def _meaning(field: FieldInfo, explanation: str) -> str:
    bounds = [
        f"{words} {getattr(rule, name):,}"
        for name, words in _BOUNDS.items()
        for rule in field.metadata
        if hasattr(rule, name)
    ]
    text = " ".join(explanation.split()).replace("|", "\\|")
    return f"{text} {', '.join(bounds).capitalize()}." if bounds else text


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
