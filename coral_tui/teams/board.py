"""A team's board and tasks. Any thread or process may use them."""

from pathlib import Path
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from coral_tui.paths import settings_file
from coral_tui.store.agents import Member
from coral_tui.store.board import board_path, open_board
from coral_tui.store.messages import PERSON, Message, Messages
from coral_tui.store.tasks import Task, Tasks
from coral_tui.teams.mentions import Directory
from coral_tui.teams.operations import (
    AddTask,
    Claim,
    Finish,
    Operation,
    Outcome,
    Post,
    Scene,
    TaskRefusedError,
)

__all__ = ["PERSON", "Board", "Message", "Standing", "Task", "board_path", "standings"]


class Board:
    def __init__(self, data_folder: Path, team_id: int, settings_path: Path | None = None) -> None:
        self.data_folder, self.team_id = data_folder, team_id
        self._settings_path = settings_path or settings_file()
        self._database = open_board(data_folder)

    def directory(self) -> Directory:
        return Directory(self.data_folder, self.team_id, self._settings_path)

    def perform(self, actor: str, operation: Operation) -> Outcome:
        directory = self.directory()
        with self._database.writing() as db:
            return operation.apply(Scene(db, self.team_id, directory, actor))

    def messages(self, limit: int = 200) -> list[Message]:
        """The latest, oldest first."""
        with self._database.reading() as db:
            return Messages(db, self.team_id).latest(limit)

    def new_messages(self, member: Member, limit: int) -> list[Message]:
        with self._database.reading() as db:
            return Messages(db, self.team_id).new_to(member.name, member.joined_at, limit)

    def post(self, sender: str, text: str) -> Message:
        """`perform(sender, Post(text))` also gives the warning about an unknown name."""
        return cast(Message, self.perform(sender, Post(text)).message)

    def tasks(self) -> list[Task]:
        """Oldest first."""
        with self._database.reading() as db:
            return Tasks(db, self.team_id).every()

    def task_of(self, name: str) -> Task | None:
        with self._database.reading() as db:
            return Tasks(db, self.team_id).held_by(name)

    def next_task(self, name: str) -> Task | None:
        with self._database.reading() as db:
            return Tasks(db, self.team_id).next_for(name)

    def add_task(self, added_by: str, title: str, detail: str = "", for_agent: str | None = None) -> Task:
        return cast(Task, self.perform(added_by, AddTask(title, detail, for_agent)).task)

    def claim(self, name: str, task_id: int | None = None) -> Task | None:
        """None if it cannot be had. Claiming a task that `name` already holds returns it."""
        try:
            return self.perform(name, Claim(task_id)).task
        except TaskRefusedError:
            return None

    def release(self, task_id: int) -> None:
        """Open a claimed task again."""
        with self._database.writing() as db:
            tasks = Tasks(db, self.team_id)
            if (task := tasks.numbered(task_id)) and task.status == "claimed":
                tasks.save(replace(task, status="open", owner=None, claimed_at=None))

    def finish(self, name: str, task_id: int | None = None, result: str = "") -> Task:
        return cast(Task, self.perform(name, Finish(task_id, result)).task)

    def rename(self, old: str, new: str) -> None:
        with self._database.writing() as db:
            Messages(db, self.team_id).rename(old, new)
            Tasks(db, self.team_id).rename(old, new)


class Standing(Struct, frozen=True):
    """What the board holds for one agent."""

    unread: int = 0
    last_unread_id: int = 0
    unread_from_person: bool = False
    task_title: str | None = None
    has_next_task: bool = False
    finished_at: float | None = None
    team_finished_at: float | None = None
    person_posted_at: float | None = None


def standings(data_folder: Path, members: list[Member]) -> dict[str, Standing]:
    """By agent key. It changes only when `board_path` does, or a member's name or team."""
    with open_board(data_folder).reading() as db:
        return {m.key: _standing(m, Messages(db, m.team_id), Tasks(db, m.team_id)) for m in members}


def _standing(member: Member, messages: Messages, tasks: Tasks) -> Standing:
    unread = messages.unread_by(member.name, member.joined_at)
    held, finishes = tasks.held_by(member.name), tasks.last_finishes()
    return Standing(
        unread.count,
        unread.last_id,
        unread.from_person,
        held.title if held else None,
        tasks.next_for(member.name) is not None,
        finishes.get(member.name),
        max(finishes.values(), default=None),
        messages.person_posted_at(),
    )
