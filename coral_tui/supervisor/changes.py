"""Says which transcript folders have changed, so that still ones are not read."""

from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from watchdog.events import FileCreatedEvent, FileModifiedEvent, FileMovedEvent, FileSystemEvent
from watchdog.events import FileSystemEventHandler as Handler
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch


class _Flag(Handler):
    raised = True

    def on_any_event(self, event: FileSystemEvent) -> None:
        self.raised = True


class FolderChanges:
    """A folder that cannot be watched counts as always changed, which makes its reader poll."""

    def __init__(self) -> None:
        self.notice: str | None = None
        self._observer = Observer()
        self._watches: dict[Path, tuple[ObservedWatch, _Flag]] = {}
        self._polled: set[Path] = set()

    def changed_among(self, folders: Set[Path]) -> set[Path]:
        """Those of `folders` that may have changed since the last call."""
        for folder in self._watches.keys() - folders:
            with suppress(KeyError, OSError):
                self._observer.unschedule(self._watches.pop(folder)[0])
        self._polled &= folders
        for folder in folders - self._watches.keys() - self._polled:
            if folder.is_dir():
                self._watch(folder)

        changed = set(folders - self._watches.keys())
        for folder, (_, flag) in self._watches.items():
            if flag.raised:
                flag.raised = False
                changed.add(folder)
        return changed

    def close(self) -> None:
        if self._observer.is_alive():
            self._observer.stop()
            self._observer.join()

    def _watch(self, folder: Path) -> None:
        flag = _Flag()
        try:
            if not self._observer.is_alive():
                self._observer.start()
            kinds: list[type[FileSystemEvent]] = [FileCreatedEvent, FileModifiedEvent, FileMovedEvent]
            watch = self._observer.schedule(flag, str(folder), recursive=True, event_filter=kinds)
        except OSError as error:
            self._polled.add(folder)
            self.notice = f"Cannot watch files ({error.strerror}), so transcripts are polled instead."
        else:
            self._watches[folder] = watch, flag
