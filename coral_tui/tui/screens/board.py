"""A team's board and its tasks, kept current."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Input, Label, Static

from coral_tui.errors import CoralError
from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView, Fleet
from coral_tui.teams.board import PERSON, Board, Message, Task
from coral_tui.teams.operations import Post
from coral_tui.tui.actions import bindings
from coral_tui.tui.background import in_background, tell
from coral_tui.tui.screens.confirm import Confirm
from coral_tui.tui.screens.dialog import Dialog
from coral_tui.tui.text import hint, keys_hint, line
from coral_tui.tui.themes import MUTED
from coral_tui.tui.widgets.choices import Choices
from coral_tui.tui.widgets.composer import Composer
from coral_tui.tui.widgets.messages import MessageList
from coral_tui.tui.widgets.tasks import TaskList, tally

_SHOWN_MESSAGES = 100
_REFRESH_SECONDS = 1


class BoardScreen(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("board", "parts", "reading")
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    CLOSES_ON_OUTSIDE_CLICK = False

    def __init__(self, controls: Controls, teams: list[str], team: str) -> None:
        hints = hint("next_part", "moves on"), hint("next_team", "next team"), hint("close", "closes")
        super().__init__("Board", *hints)
        self._controls = controls
        self._teams, self._team = teams, team
        self._reads_begun = self._reads_open = 0
        self._messages, self._tasks = MessageList(), TaskList()
        self._post = Composer("Post to the team, or to one with @name")
        self._new_task = Input(placeholder="Add a task", compact=True)
        self._problem = Static(id="problem")

    def compose_body(self) -> ComposeResult:
        with Horizontal(id="team-row"):
            yield Label(line("Team", MUTED))
            yield Choices()
        yield self._problem
        with Container(id="halves"):
            with Vertical(id="messages", classes="panel") as panel:
                panel.border_title = "Messages"
                yield self._messages
                yield self._post
            with Vertical(id="tasks", classes="panel") as panel:
                panel.border_title = "Tasks"
                yield self._tasks
                yield self._new_task

    def on_mount(self) -> None:
        self.query_one(Choices).offer(self._teams, self._teams.index(self._team))
        self.set_interval(_REFRESH_SECONDS, lambda: None if self._reads_open else self._read())

    def action_next_team(self) -> None:
        self.query_one(Choices).step(1)

    def on_choices_changed(self) -> None:
        self._team = self._teams[self.query_one(Choices).index]
        self._read()

    def action_turn(self, pages: int) -> None:
        self._messages.scroll_relative(y=pages * self._messages.size.height, animate=False)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        messages, tasks = self.query(".panel")
        posting = event.widget is self._post
        outcome = "releases a claimed task" if event.widget is self._tasks else "adds it"
        messages.border_subtitle = hint("submit", "posts") if posting else ""
        tasks.border_subtitle = "" if posting else keys_hint("Enter", outcome)

    def _read(self) -> None:
        self._reads_begun += 1
        self._reads_open += 1
        team, turn = self._team, self._reads_begun

        def read() -> tuple[list[Message], list[Task]]:
            board = self._controls.board(team)
            return board.messages(_SHOWN_MESSAGES), board.tasks()

        def show(messages: list[Message], tasks: list[Task], problem: str = "") -> None:
            self._reads_open -= 1
            if turn == self._reads_begun:  # a slower, earlier read may be of another team
                self._show(messages, tasks, problem)

        in_background(self, read, lambda found: show(*found), failed=partial(show, [], []))

    def _show(self, messages: list[Message], tasks: list[Task], problem: str) -> None:
        self._problem.update(line(problem), layout=bool(problem))
        self.set_class(bool(problem), "-unreadable")
        self._messages.show(messages)
        self._tasks.show(tasks)
        self.query_one("#tasks").border_title = line("Tasks") + tally(tasks).pad_left(2 * bool(tasks))

    def _change(self, change: Callable[[Board], object], undo: Callable[[], object] = lambda: None) -> None:
        """`change` may return a warning."""
        team = self._team

        def changed(warning: object) -> None:
            if warning and isinstance(warning, str):
                tell(self, warning, title="Posted", severity="warning")
            self._read()

        def refused(sentence: str) -> None:
            undo()
            tell(self, sentence, severity="error")

        in_background(self, lambda: change(self._controls.board(team)), changed, failed=refused)

    def on_composer_submitted(self) -> None:
        if (text := self._post.text).strip():
            self._post.clear()
            self._messages.scroll_end(animate=False)
            self._change(
                lambda board: board.perform(PERSON, Post(text)).warning,
                undo=lambda: self._post.insert(text, (0, 0)),
            )

    def on_input_submitted(self) -> None:
        if (title := self._new_task.value).strip():
            self._new_task.clear()
            self._change(lambda board: board.add_task(PERSON, title), lambda: self._new_task.insert(title, 0))

    def on_option_list_option_selected(self) -> None:
        if not (task := self._tasks.selected) or task.status != "claimed":
            return
        question = Confirm(
            f"Release task {task.id}?",
            "Release",
            Static(line(task.title, "bold")),
            Static(line(f"{task.owner} holds it now. It becomes open, to be claimed again.")),
        )
        release = partial(self._change, lambda board: board.release(task.id))
        self.app.push_screen(question, lambda yes: release() if yes else None)


def build(controls: Controls, fleet: Fleet, selected: AgentView | None) -> BoardScreen:
    teams = sorted({*(team.name for team in fleet.teams), *(agent.team for agent in fleet.agents)})
    if not teams:
        raise CoralError("There is no team yet. Start an agent in tmux.")
    return BoardScreen(controls, teams, selected.team if selected else teams[0])
