"""From the settings file to `Settings`, or to one sentence that says what to fix."""

import re
import tomllib
from pathlib import Path

import msgspec

from coral_tui.settings.model import Settings, SettingsError, off_as_none
from coral_tui.settings.schema import FILE, shortened

MAX_FILE_BYTES = 1_000_000
MAX_LINE_CHARACTERS = 10_000


def load_settings(path: Path) -> Settings:
    """The settings in `path`. With no such file, the defaults."""
    return parse_settings(read_text(path), path)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise SettingsError(f"{path} is over 1 MB, which is too large for a settings file.")
        return content.decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def parse_settings(text: str, path: Path) -> Settings:
    lines = text.split("\n")
    # The TOML parser takes quadratic time and memory over one long dotted key.
    if max(map(len, lines)) > MAX_LINE_CHARACTERS:
        raise SettingsError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters. Split it.")
    try:
        checked = FILE.check(tomllib.loads(text), ())
        return msgspec.convert(checked | {"reset": off_as_none(checked.get("reset", {}))}, Settings)
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None
    except RecursionError:
        raise SettingsError(f"{path} is nested too deeply for a settings file.") from None
    except ValueError as error:
        raise SettingsError(f"{path}{_syntax_problem(str(error), lines)}") from None


def _syntax_problem(message: str, lines: list[str]) -> str:
    # Before Python 3.14, tomllib gives the position only as words.
    cause, _, position = message.partition(" (at ")
    if not position:
        return f" is not valid TOML: {shortened(cause)}."
    found = re.match(r"line (\d+)", position)
    number = int(found[1]) if found else len(lines)
    line = shortened(lines[number - 1])
    if cause.startswith(("Cannot overwrite", "Cannot declare")):
        return f", line {number}: {line} repeats an earlier one. Remove one of them."
    if odd := re.search(r"[^\S \t]", lines[number - 1].rstrip("\r")):
        return f", line {number}: U+{ord(odd[0]):04X} is not a plain space or line end. Replace it with one."
    if bare := re.fullmatch(r"""([\w.-]+) ?= ?[“‘]?([^"'“”‘’#\[{]+?)[”’]? ?(#.*)?""", line):
        return f', line {number}: {line} needs straight quotes. Write {bare[1]} = "{bare[2]}".'
    return f", line {number}: {line} is not valid TOML. {shortened(cause)}."
