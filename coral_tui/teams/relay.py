"""Board changes from a sandbox, which can write to /tmp and read our databases but reach nothing else.

The sender leaves `ID.waiting` in a private folder. The supervisor renames it `ID.taken`, commits the change
with a receipt, and removes the file. The sender withdraws by removing `ID.waiting`, so only one side gets it.
"""

import errno
import hashlib
import os
import re
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from coral_tui.errors import CoralError, UsageError
from coral_tui.store.board import open_board
from coral_tui.store.database import StoreError
from coral_tui.store.receipts import receipt_for, record_receipt
from coral_tui.teams.board import Board
from coral_tui.teams.operations import Operation, Outcome, Scene

_SHARED_FOLDER = Path("/tmp")  # not $TMPDIR, which the two sides need not agree on
_MAX_REQUEST_BYTES = 100_000
_MAX_REQUESTS_AT_ONCE = 50
_PICK_UP_SECONDS = 5.0
_ANSWER_SECONDS = 25.0
_ABANDONED_SECONDS = 60
_POLL_SECONDS = 0.05


class RelayError(CoralError):
    pass


class Request(msgspec.Struct):
    team_id: int
    actor: str
    operation: Operation


class Answer(msgspec.Struct):
    outcome: Outcome = Outcome()
    error: str = ""
    is_usage_error: bool = False


def perform_or_relay(board: Board, actor: str, operation: Operation) -> Outcome:
    try:
        return board.perform(actor, operation)
    except StoreError as error:
        if not _is_write_denied(error.__cause__):
            raise
    return Relay(board.data_folder).send(Request(board.team_id, actor, operation))


def _is_write_denied(cause: BaseException | None) -> bool:
    if isinstance(cause, sqlite3.Error):
        return cause.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM"))
    return isinstance(cause, OSError) and cause.errno in (errno.EROFS, errno.EACCES, errno.EPERM)


class Relay:
    def __init__(self, data_folder: Path, settings_path: Path | None = None) -> None:
        self._data_folder, self._settings_path = data_folder, settings_path
        self._database = open_board(data_folder)
        digest = hashlib.sha256(os.fsencode(data_folder.resolve())).hexdigest()[:12]
        self.folder = _SHARED_FOLDER / f"coral-tui-{os.getuid()}-{digest}"

    def send(self, request: Request) -> Outcome:
        """Hand `request` to the supervisor, and wait for what came of it."""
        request_id = f"{time.time_ns():020}-{os.urandom(8).hex()}"
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            with self._opened() as folder:
                reply = self._exchange(folder, request_id, msgspec.json.encode(request))
        except OSError as error:
            raise self._unreachable(f"{self.folder} cannot be used ({error.strerror})", "Give") from error
        if reply is None:
            raise self._unreachable(
                "no supervisor answered", "Start `coral-tui` or `coral-tui watch`, or give"
            )
        answer = msgspec.json.decode(reply, type=Answer)
        if answer.error:
            raise (UsageError if answer.is_usage_error else CoralError)(answer.error)
        return answer.outcome

    def apply_waiting(self) -> int:
        """How many requests were dealt with. After a StoreError, the rest stay for the next call."""
        try:
            with self._opened() as folder:
                names = sorted(
                    n for n in os.listdir(folder) if re.fullmatch(r"[\w-]+\.(waiting|taken)", n, re.A)
                )
                return sum(self._take(folder, name) for name in names[:_MAX_REQUESTS_AT_ONCE])
        except OSError:  # no folder, or not one to trust: the sender reports that
            return 0

    @contextmanager
    def _opened(self) -> Iterator[int]:
        folder = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            status = os.fstat(folder)
            if status.st_uid != os.getuid() or status.st_mode & 0o077:
                raise PermissionError(errno.EPERM, "it is not private to you")
            yield folder
        finally:
            os.close(folder)

    def _exchange(self, folder: int, request_id: str, content: bytes) -> bytes | None:
        draft, waiting = f"{request_id}.draft", f"{request_id}.waiting"
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder), "wb") as file:
            file.write(content)
        os.rename(draft, waiting, src_dir_fd=folder, dst_dir_fd=folder)
        try:
            reply = self._await_receipt(request_id, _PICK_UP_SECONDS)
        finally:
            is_withdrawn = _remove(folder, waiting)
        if reply or is_withdrawn:
            return reply
        if reply := self._await_receipt(request_id, _ANSWER_SECONDS):
            return reply
        raise RelayError(
            "the supervisor took this and has not answered. Do not repeat it: it is still queued"
        )

    def _await_receipt(self, request_id: str, seconds: float) -> bytes | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            with self._database.reading() as db:
                if reply := receipt_for(db, request_id):
                    return reply
        return None

    def _unreachable(self, cause: str, advice: str) -> RelayError:
        roots = msgspec.json.encode([str(self._data_folder)]).decode()
        return RelayError(
            f"nothing was saved: this sandbox cannot write to the board, and {cause}."
            f" {advice} Codex the setting sandbox_workspace_write.writable_roots = {roots}"
        )

    def _take(self, folder: int, name: str) -> bool:
        request_id = name.partition(".")[0]
        taken = f"{request_id}.taken"
        try:
            status = os.stat(name, dir_fd=folder, follow_symlinks=False)
            is_abandoned = name != taken and time.time() - status.st_mtime > _ABANDONED_SECONDS
            if is_abandoned or not stat.S_ISREG(status.st_mode):
                _remove(folder, name)
                return False
            os.rename(name, taken, src_dir_fd=folder, dst_dir_fd=folder)
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            with open(os.open(taken, flags, dir_fd=folder), "rb") as file:
                content = file.read(_MAX_REQUEST_BYTES)  # a longer one is cut short, and fails to decode
        except OSError:  # withdrawn, or another supervisor has it
            return False
        self._apply_once(request_id, content)
        _remove(folder, taken)
        return True

    def _apply_once(self, request_id: str, content: bytes) -> None:
        with self._database.writing() as db:
            if receipt_for(db, request_id) is None:
                record_receipt(db, request_id, msgspec.json.encode(self._answer(db, content)), time.time())

    def _answer(self, db: sqlite3.Connection, content: bytes) -> Answer:
        """An operation refuses before it writes, so a refusal needs no rollback."""
        try:
            request = msgspec.json.decode(content, type=Request)
            directory = Board(self._data_folder, request.team_id, self._settings_path).directory()
            if request.actor not in directory.names:  # in particular, a sandbox cannot speak as the person
                raise UsageError("only an agent of this team can write to its board from a sandbox")
            return Answer(request.operation.apply(Scene(db, request.team_id, directory, request.actor)))
        except (msgspec.DecodeError, UnicodeError, OverflowError, RecursionError) as error:
            return Answer(error=f"the supervisor could not read the request: {error}")
        except CoralError as error:
            return Answer(error=str(error), is_usage_error=isinstance(error, UsageError))


def _remove(folder: int, name: str) -> bool:
    with suppress(OSError):
        os.unlink(name, dir_fd=folder)
        return True
    return False
