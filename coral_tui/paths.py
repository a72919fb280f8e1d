"""Where settings and data live."""

import os
from pathlib import Path


def _xdg(variable: str, default: str) -> Path:
    folder = Path(os.environ.get(variable, ""))
    return (folder if folder.is_absolute() else Path.home() / default) / "coral-tui"


def settings_file() -> Path:
    return _xdg("XDG_CONFIG_HOME", ".config") / "config.toml"


def data_folder() -> Path:
    return _xdg("XDG_DATA_HOME", ".local/share")


def private_folder(folder: Path) -> Path:
    """Create `folder` if need be, for its owner alone."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
