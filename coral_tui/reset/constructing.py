"""Gathers what a constructed context is made from: the transcript, the board and the workspace."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from coral_tui.context.blocks import messages
from coral_tui.context.building import Block, Constructed, build
from coral_tui.context.material import USER_ON_BOARD, Excerpt, Material, Message
from coral_tui.context.recollection import Recollection
from coral_tui.errors import CoralError
from coral_tui.history.sources import Source, history_of
from coral_tui.reset import workspace
from coral_tui.reset.attribution import attributed
from coral_tui.reset.recent_records import recent_records
from coral_tui.store.archive import Archive, open_archive
from coral_tui.store.board import open_board
from coral_tui.store.forgotten import forgotten_sessions
from coral_tui.store.messages import Messages
from coral_tui.store.state import open_state
from coral_tui.store.tasks import Tasks
from harnesses import events as ev
from harnesses import transcript_files
from harnesses.files import Transcript

__all__ = ["Block", "Constructed", "Subject", "construct", "recall"]


class Subject(Struct, frozen=True):
    """The agent for which a context is built."""

    harness: str
    session_id: str
    transcript_path: str
    cwd: str
    name: str
    team_id: int
    rules: str
    memory_path: str = ""

    @property
    def transcript(self) -> Transcript:
        return Transcript(self.harness, self.session_id, Path(self.transcript_path))


def construct(subject: Subject, data_folder: Path, now: float, exact: bool = True) -> Constructed:
    """Raises CoralError if the transcript cannot be read: a context without it would lose the agent's place.

    `exact=False` estimates the counts even where tiktoken could make them. The text is the same.
    """
    past = recall(subject, data_folder)
    posts, task = _from_board(subject, data_folder)
    memory = _memory(subject)
    files = workspace.existing(past.touches.ranked())
    material = Material(
        now=now,
        cwd=subject.cwd,
        name=subject.name,
        rules=subject.rules,
        memory=memory,
        request=past.request,
        messages=sorted(past.messages + posts, key=lambda m: m.time) if posts else past.messages,
        actions=past.actions,
        excerpts=workspace.recent_excerpts(files, now, memory),
        files=files,
        task="\n".join(filter(None, (task, past.step and f"Your plan's current step: {past.step}"))),
        on_board=bool(posts or task),
    )
    return build(material, exact)


def recall(subject: Subject, data_folder: Path) -> Recollection:
    def earlier() -> Iterator[Source]:
        with suppress(CoralError, OSError):
            forgotten = forgotten_sessions(data_folder)
            # An empty archive will do: only files that are still on disk are read.
            with open_archive(data_folder).empty() as db:
                sources = history_of(subject.transcript, open_state(data_folder), Archive(db), lambda _: None)
            for source in sources:
                is_main = source.relation == "earlier" and not source.side_file
                if is_main and source.transcript.session_id not in forgotten:
                    yield source

    def is_request(said: ev.Said) -> bool:
        if said.role == "assistant":
            return False
        return Recollection([ev.Record([said])], subject.cwd, attributed).request is not None

    path = subject.transcript_path
    if os.path.lexists(path) and not (os.path.isfile(path) and os.access(path, os.R_OK)):
        raise CoralError(f"cannot read the transcript {path}")
    records = recent_records(subject.transcript, earlier, is_request)
    if not records and not os.path.exists(path):
        raise CoralError(f"there is no transcript at {path} yet")
    return Recollection(records, subject.cwd, attributed)


def _from_board(subject: Subject, data_folder: Path) -> tuple[list[Message], str]:
    """The posts that it has read or sent, and its task. It can ask for both again, so a fault is no bar."""
    with suppress(CoralError), open_board(data_folder).reading() as db:
        posts = Messages(db, subject.team_id).seen_by(subject.name, messages.COUNT)
        task = Tasks(db, subject.team_id).held_by(subject.name)
        return (
            [Message(p.time, _poster(p.sender, p.from_person, subject.name), p.text) for p in posts],
            f"Board task {task.id}: {task.title}\n{task.detail}".strip() if task else "",
        )
    return [], ""


def _poster(sender: str, is_person: bool, own_name: str) -> str:
    if is_person:
        return USER_ON_BOARD
    return "On the board, you" if sender.lower() == own_name.lower() else f'On the board, teammate "{sender}"'


def _memory(subject: Subject) -> Excerpt | None:
    paths = (
        subject.memory_path and os.path.join(subject.cwd, os.path.expanduser(subject.memory_path)),
        subject.cwd and os.path.join(subject.cwd, "MEMORY.md"),
        transcript_files(subject.harness).memory_file(subject.transcript),
    )
    return next(filter(None, (workspace.excerpt_of(str(path)) for path in paths if path)), None)
