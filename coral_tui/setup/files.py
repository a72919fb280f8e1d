"""A harness's files: their exact content, and the plain text that an `Edit` works on."""

import os
from collections.abc import Callable
from pathlib import Path

from coral_tui.errors import CoralError
from coral_tui.settings.replacing import replace_file

MAX_FILE_BYTES = 2_000_000
_BOM = "\ufeff"


class RefusedError(CoralError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"cannot edit {path}: {str(cause).rstrip('.')}")


def real(path: Path | str) -> Path:
    """Writing here leaves a symlink into someone's dotfiles a symlink."""
    return Path(os.path.realpath(path))


def read(path: Path) -> str | None:
    """With its byte-order mark and line ends. None for no file."""
    try:
        if not os.path.lexists(path):
            return None
        if not path.is_file():
            raise RefusedError(path, "it is not a regular file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise RefusedError(path, "it is over 2 MB")
        return path.read_bytes().decode()
    except OSError as error:
        raise RefusedError(path, error.strerror) from None
    except UnicodeDecodeError:
        raise RefusedError(path, "it is not UTF-8 text; save it again as UTF-8") from None


def write(path: Path, content: str | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content)


def missing_folders(path: Path) -> list[Path]:
    return [folder for folder in path.parents if not os.path.lexists(folder)]


def check_writable(path: Path) -> None:
    folder = path.parents[len(missing_folders(path))]
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise RefusedError(path, f"{folder} is not a folder that you can write to")
    if path.exists() and not os.access(path, os.W_OK):
        raise RefusedError(path, "it is read-only")


def through(path: Path, content: str, change: Callable[[str], str | None]) -> str | None:
    """`content` after `change`, which sees neither a byte-order mark nor Windows line ends."""
    mark = _BOM if content.startswith(_BOM) else ""
    line_end = "\r\n" if content.count("\r\n") == content.count("\n") > 0 else "\n"
    text = content.removeprefix(mark).replace(line_end, "\n")
    try:
        changed = change(text)
    except ValueError as error:
        raise RefusedError(path, error) from None
    except RecursionError:
        raise RefusedError(path, "it is nested too deeply") from None
    return None if changed is None else mark + changed.replace("\n", line_end)
