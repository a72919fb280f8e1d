"""Every change to a board, as a value that can be applied here or handed to the supervisor."""

import time
from sqlite3 import Connection

from msgspec import Struct
from msgspec.structs import replace

from coral_tui.errors import CoralError, UsageError
from coral_tui.store.messages import PERSON, Message, Messages
from coral_tui.store.tasks import Task, Tasks
from coral_tui.teams.mentions import Directory
from coral_tui.wording import one_line, printable

MAX_TEXT_CHARACTERS = 8000
MAX_TITLE_CHARACTERS = 200


class TaskRefusedError(CoralError):
    """The task is not in a state that allows this."""


class Outcome(Struct, frozen=True):
    message: Message | None = None
    task: Task | None = None
    warning: str = ""


class Scene:
    """What an operation works on: one team's tables, inside one transaction, for one actor."""

    def __init__(self, db: Connection, team_id: int, directory: Directory, actor: str) -> None:
        self.messages, self.tasks = Messages(db, team_id), Tasks(db, team_id)
        self.directory, self.actor, self.now = directory, actor, time.time()

    def tell(self, text: str, *names: str | None) -> Message | None:
        others = [name for name in names if name and name != self.actor]
        return self.messages.add(self.now, self.actor, text, others) if others else None

    def task(self, task_id: int) -> Task:
        task = self.tasks.numbered(task_id)
        if task is None:
            raise TaskRefusedError(f"this team has no task {task_id}")
        if task.status == "done":
            raise TaskRefusedError(f"task {task_id} is already done")
        return task

    def held_task(self, wanted_id: int | None) -> Task | None:
        """The actor's task in progress, which rules out working on another."""
        held = self.tasks.held_by(self.actor)
        if held and wanted_id not in (None, held.id):
            raise TaskRefusedError(f"you still hold task {held.id}: finish it first")
        return held

    def require_own(self, task: Task) -> None:
        if task.owner not in (None, self.actor):
            raise TaskRefusedError(f"task {task.id} is already claimed by {task.owner}")
        if task.for_agent not in (None, self.actor):
            raise TaskRefusedError(f"task {task.id} is for {task.for_agent}")


class Post(Struct, tag=True):
    text: str

    def __post_init__(self) -> None:
        self.text = storable(self.text, "message", is_required=True)

    def apply(self, scene: Scene) -> Outcome:
        mentions, unknown = scene.directory.mentioned_in(self.text)
        message = scene.messages.add(scene.now, scene.actor, self.text, mentions)
        return Outcome(message, warning=scene.directory.nobody_called(unknown) if unknown else "")


class MarkRead(Struct, tag=True):
    message_id: int

    def apply(self, scene: Scene) -> Outcome:
        scene.messages.mark_read(scene.actor, self.message_id)
        return Outcome()


class AddTask(Struct, tag=True):
    title: str
    detail: str = ""
    for_agent: str | None = None

    def __post_init__(self) -> None:
        self.title = one_line(storable(self.title, "title", MAX_TITLE_CHARACTERS, is_required=True))
        self.detail = storable(self.detail, "detail")

    def apply(self, scene: Scene) -> Outcome:
        name = None
        if word := (self.for_agent or "").removeprefix("@"):
            name = next(iter(scene.directory.named(word)), None)
            if name is None:
                raise UsageError(scene.directory.nobody_called([word]))
        task = scene.tasks.add(scene.now, scene.actor, self.title, self.detail, name)
        return Outcome(scene.tell(f"Task {task.id} is for you: {task.title}", name), task)


class Claim(Struct, tag=True):
    """An agent holds one task at a time. Claiming again gives it the same one."""

    task_id: int | None = None

    def apply(self, scene: Scene) -> Outcome:
        if held := scene.held_task(self.task_id):
            return Outcome(task=held)
        task = scene.tasks.next_for(scene.actor) if self.task_id is None else scene.task(self.task_id)
        if task is None:
            return Outcome()
        scene.require_own(task)
        claimed = replace(task, status="claimed", owner=scene.actor, claimed_at=scene.now)
        return Outcome(task=scene.tasks.save(claimed))


class Finish(Struct, tag=True):
    """Whoever added a task, and the person, may also close it for someone else."""

    task_id: int | None = None
    result: str = ""

    def __post_init__(self) -> None:
        self.result = storable(self.result, "result")

    def apply(self, scene: Scene) -> Outcome:
        task = scene.tasks.held_by(scene.actor) if self.task_id is None else scene.task(self.task_id)
        if task is None:
            raise TaskRefusedError("you hold no task: give the number of the one that is done")
        if scene.actor not in (task.added_by, PERSON):
            scene.require_own(task)
            scene.held_task(task.id)  # or `done 3 tests pass` would close task 3
            task = replace(task, owner=scene.actor)
        task = scene.tasks.save(replace(task, status="done", finished_at=scene.now, result=self.result))
        news = f"Task {task.id} is done: {task.title}\n{task.result}".rstrip()
        return Outcome(scene.tell(news, task.added_by, task.owner), task)


Operation = Post | MarkRead | AddTask | Claim | Finish


def storable(text: str, what: str, limit: int = MAX_TEXT_CHARACTERS, is_required: bool = False) -> str:
    from coral_tui.redact import redact

    if len(text) <= limit:
        text = redact(printable(text.encode(errors="replace").decode())).strip()
    if len(text) > limit:  # also when redacting made it longer
        raise UsageError(f"the {what} is over {limit:,} characters: put the text in a file and name the file")
    if is_required and not text:
        raise UsageError(f"the {what} is empty")
    return text
