"""Carries out planned changes: all of them or none, with the receipt saved first."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from coral_tui.paths import private_folder
from coral_tui.settings.replacing import locked
from coral_tui.setup import files
from coral_tui.setup.planning import Change
from coral_tui.setup.receipt import Receipt, entry_for, load_receipt, receipt_file, save_receipt


def install(data_folder: Path, harness: str, changes: Sequence[Change]) -> None:
    with _receipt(data_folder) as receipt, ExitStack() as rollback:
        _check(changes)
        earlier = dict(receipt.files)
        rollback.callback(setattr, receipt, "files", earlier)
        for change in changes:
            receipt.folders.update(map(str, files.missing_folders(change.path)))
            entry = entry_for(harness, change.is_ours, change.after or "", change.original)
            receipt.files[str(change.path)] = entry
        save_receipt(data_folder, receipt)
        # Ours first, so that no setting ever points to a file that is not there yet.
        _write(sorted(changes, key=lambda change: not change.is_ours))
        rollback.pop_all()


def undo(data_folder: Path, harness: str, changes: Sequence[Change]) -> None:
    with _receipt(data_folder) as receipt:
        _check(changes)
        _write(sorted(changes, key=lambda change: change.is_ours))
        undone = {str(change.path) for change in changes}
        receipt.files = {
            name: entry
            for name, entry in receipt.files.items()
            if entry.harness != harness and name not in undone
        }


@contextmanager
def _receipt(data_folder: Path) -> Iterator[Receipt]:
    """The receipt, to change. Afterwards the folders that we created go, if they are empty."""
    created = files.missing_folders(files.real(receipt_file(data_folder)))
    with locked(private_folder(data_folder)):
        receipt = load_receipt(data_folder)
        receipt.folders.update(map(str, created))
        try:
            yield receipt
        finally:
            if not receipt.files:
                receipt_file(data_folder).unlink(missing_ok=True)
            for folder in sorted(receipt.folders, reverse=True):
                with suppress(OSError):
                    Path(folder).rmdir()
                    receipt.folders.remove(folder)
            if receipt.files:
                save_receipt(data_folder, receipt)


def _check(changes: Sequence[Change]) -> None:
    for change in changes:
        files.check_writable(change.path)
        if files.read(change.path) != change.before:
            raise files.RefusedError(change.path, "it changed a moment ago; run the command again")


def _write(changes: Sequence[Change]) -> None:
    with ExitStack() as rollback:
        for change in changes:
            try:
                files.write(change.path, change.after)
            except OSError as error:
                raise files.RefusedError(change.path, error.strerror) from None
            rollback.callback(files.write, change.path, change.before)
        rollback.pop_all()
