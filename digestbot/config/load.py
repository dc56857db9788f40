"""Reads the config file, and words each mistake in it."""

import tomllib
from pathlib import Path
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from digestbot.config.settings import Config
from digestbot.config.values import suggestion
from digestbot.errors import DigestbotError

Location = tuple[int | str, ...]


def load_config(path: Path) -> Config:
    try:
        text = path.read_text("utf-8-sig")
    except FileNotFoundError:
        raise DigestbotError(
            f"{path}: there is no such file. Write one with `digestbot init`, or name yours with --config."
        ) from None
    except OSError as error:
        raise DigestbotError(f"{path}: {error.strerror}.") from None
    except UnicodeError:
        raise DigestbotError(f"{path}: the file is not UTF-8. Save it in that encoding.") from None
    return parse_config(text, path)


def parse_config(text: str, path: Path) -> Config:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise DigestbotError(
            f'{path}: {error}. The file must be TOML: one key = "value" a line, with straight quotes.'
        ) from None
    try:
        return Config.model_validate(table, context={"folder": path.resolve().parent})
    except ValidationError as error:
        lines = [": ".join(filter(None, [str(path), _place(e["loc"]), _explain(e)])) for e in error.errors()]
        raise DigestbotError("\n".join(lines)) from None


def _place(location: Location) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")


def _explain(error: ErrorDetails) -> str:
    location = error["loc"]
    match error["type"]:
        case "extra_forbidden":
            return f"there is no such setting.{_where_it_belongs(location)}"
        case "missing" if location == ("lists",):
            return "there is no list. Add a [[lists]] table with the list's address."
        case "missing":
            return f'this setting is missing. Add a line {location[-1]} = "...".'
        case "tuple_type" if location == ("lists",):
            return "write [[lists]], with two brackets, above each list."
        case "model_type":
            return f"this must be a table. Write [{location[-1]}] on a line of its own, above its settings."
        case "value_error":
            return error["msg"].removeprefix("Value error, ")
    return f"{error['input']!r} does not fit. {error['msg'].replace('Input', 'It', 1)}."


def _where_it_belongs(location: Location) -> str:
    *steps, key = (step for step in location if isinstance(step, str))
    tables = _tables(Config, ())
    for table, keys in tables.items():
        if key in keys:
            name = "[[lists]]" if table == ("lists",) else f"[{'.'.join(table)}]"
            return f" It belongs under {name}." if table else " It belongs at the top, above the first table."
    return suggestion(key, tables[tuple(steps)]) or " docs/configuration.md lists the settings."


def _tables(section: type[BaseModel], path: tuple[str, ...]) -> dict[tuple[str, ...], list[str]]:
    """The keys of `section` and of each table below it."""
    found = {path: list(section.model_fields)}
    for key, field in section.model_fields.items():
        if table := table_type(field.annotation):
            found |= _tables(table, (*path, key))
    return found


def table_type(annotation: object) -> type[BaseModel] | None:
    """The kind of table that a field holds, if it is not a plain value."""
    kinds = (annotation, *get_args(annotation))
    return next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None)
