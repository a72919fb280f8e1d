"""The settings file, read again whenever it changes."""

from pathlib import Path

from coral_tui.pricing import PriceBook
from coral_tui.settings import Settings, SettingsError, load_settings


class LiveSettings:
    """While the file is broken, the last good settings stay, and `problem` says what is wrong."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.current = Settings()
        self.prices = PriceBook(overrides=self.current.prices)
        self.problem: str | None = None
        self._stamp: object = "unread"

    def refresh(self) -> None:
        stamp = file_stamp(self.path)
        if stamp == self._stamp:
            return
        self._stamp = stamp
        try:
            settings = load_settings(self.path)
        except SettingsError as error:
            self.problem = str(error)
            return
        if settings.prices != self.current.prices:
            self.prices = PriceBook(overrides=settings.prices)
        self.current, self.problem = settings, None


def file_stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
