"""The main screen: every agent, the selected one in detail, and the keys that act on it."""

import shlex
import subprocess
from functools import partial
from importlib import import_module
from typing import ClassVar

from textual import events
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input, Label

from coral_tui import wording
from coral_tui.errors import CoralError
from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView, Fleet
from coral_tui.tui.actions import bindings
from coral_tui.tui.background import in_background, tell
from coral_tui.tui.text import hint
from coral_tui.tui.widgets import status
from coral_tui.tui.widgets.details import Details
from coral_tui.tui.widgets.footer import KeyFooter
from coral_tui.tui.widgets.steady import Steady
from coral_tui.tui.widgets.table import AgentTable


def matches(agent: AgentView, query: str) -> bool:
    facts = agent.name, agent.team, agent.harness, agent.state, agent.model or "", agent.pane, agent.cwd
    return all(word in " ".join(facts).casefold() for word in query.casefold().split())


class FleetScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("fleet", "filter")
    AUTO_FOCUS = "AgentTable"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012

    def __init__(self, controls: Controls, banner: str) -> None:
        super().__init__()
        self.fleet = Fleet(time=0)
        self._controls = controls
        self._banner = banner
        self._resets_asked: set[str] = set()
        self._table = AgentTable()
        self._filter = Input(
            placeholder="name, team, harness, state, model or folder", compact=True, max_length=200
        )

    def compose(self) -> ComposeResult:
        with Horizontal(id="top-bar"):
            yield Steady(id="title")
            yield Steady(id="totals")
        yield Steady(id="notices")
        with Horizontal(id="filter-bar"):
            yield Label("Filter", id="filter-label")
            yield self._filter
            yield Label(hint("clear_filter", "clears"))
        yield self._table
        yield Details()
        yield Steady(id="empty", classes="panel")
        yield KeyFooter(show_command_palette=False, compact=True)

    def on_mount(self) -> None:
        self.show(self.fleet)
        self.watch(self.app, "fleet", self.show)

    def show(self, fleet: Fleet) -> None:
        self.fleet = fleet
        query = self._filter.value
        agents = [agent for agent in fleet.agents if matches(agent, query)]
        notices = status.notices(fleet, self._banner)
        self.set_class(not agents, "-empty")
        self.set_class(bool(notices), "-notices")
        self.set_class(fleet.status != "ready", "-stale")
        self.query_one("#title", Steady).show(status.title(fleet, self._banner))
        self.query_one("#totals", Steady).show(status.totals(fleet))
        self.query_one("#notices", Steady).show(notices)
        if not agents:
            self.query_one("#empty", Steady).show(status.why_empty(fleet, query))
        count = wording.counted(len(fleet.agents), "agent")
        self._table.label(Content(f"{len(agents)} of {count}" if query else count), status.arming(fleet))
        self._table.show(agents, fleet.time)
        self.on_agent_table_selection_moved()
        if agents and self.focused is None:
            self._table.focus()

    def on_agent_table_selection_moved(self) -> None:
        if agent := self._table.selected:
            self.query_one(Details).show(agent, self.fleet.time)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("jump", "filter") or self.focused is not self._filter

    def action_filter(self) -> None:
        self.add_class("-filtering")
        self.set_focus(self._filter)  # at once: focus() would let the next letter act as a key

    def action_clear_filter(self) -> None:
        self._filter.clear()
        self.on_input_submitted()

    def on_input_changed(self) -> None:
        self.show(self.fleet)

    def on_input_submitted(self) -> None:
        self.set_class(bool(self._filter.value), "-filtering")
        self.set_focus(self._table if self._table.agents else None)

    def on_key(self, event: events.Key) -> None:
        if self._filter.has_focus and event.key in ("up", "down"):
            self._table.action_move(1 if event.key == "down" else -1)

    def action_scroll_reply(self, lines: int) -> None:
        self.query_one("#reply").scroll_relative(y=lines, animate=False)

    def action_next_view(self) -> None:
        self.query_one(Details).next_view()

    def action_view(self, view: str) -> None:
        self.query_one(Details).open_view(view)

    async def action_open(self, name: str) -> None:
        """Show the screen of the module `screens.<name>`, which offers `build(controls, fleet, selected)`."""
        module = import_module(f"{__package__}.{name}")
        try:
            screen = module.build(self._controls, self.fleet, self._table.selected)
        except CoralError as error:
            tell(self, str(error), severity="warning")
        else:
            # Awaited, so that the keys right behind this one find the screen ready.
            await self.app.push_screen(screen)

    async def action_open_agent(self, name: str) -> None:
        """The same for a screen about one agent, whose module offers `build(controls, agent)`."""
        if agent := self._target():
            await self.app.push_screen(import_module(f"{__package__}.{name}").build(self._controls, agent))

    async def action_reset(self) -> None:
        from coral_tui.tui.screens.reset import ResetScreen

        if not (agent := self._target()):
            return
        under_way = agent.resetting or agent.key in self._resets_asked
        if refusal := "a reset is already under way" if under_way else agent.refusal:
            tell(self, refusal, title=f"Cannot reset {agent.name} now", severity="warning")
        else:
            question = ResetScreen(self._controls, agent)
            await self.app.push_screen(question, lambda mode: self._reset(agent, mode) if mode else None)

    def action_unsend(self) -> None:
        from coral_tui.tui.screens.confirm import confirm_unsending

        if not (agent := self._target()):
            return
        if agent.waiting_messages:
            self.app.push_screen(confirm_unsending(agent), lambda yes: self._unsend(agent) if yes else None)
        else:
            tell(self, f"No message is waiting for {agent.name}.")

    def action_arm(self) -> None:
        from coral_tui.tui.screens.confirm import confirm_arming

        if not (agent := self._target()):
            return
        team = next((team for team in self.fleet.teams if team.name == agent.team), None)
        if team is None:
            tell(self, "Teams cannot be armed or disarmed until tmux answers.", severity="warning")
        elif team.armed:
            self._arm(team.name, False)
        else:
            question = confirm_arming(team, [each for each in self.fleet.agents if each.team == team.name])
            self.app.push_screen(question, lambda yes: self._arm(team.name, True) if yes else None)

    def action_jump(self) -> None:
        if agent := self._target():
            in_background(self, partial(self._controls.jump, agent.key), self._hand_over)

    def _target(self) -> AgentView | None:
        if not self._table.selected:
            tell(self, "That key acts on an agent, and none is listed.", severity="warning")
        return self._table.selected

    def _unsend(self, agent: AgentView) -> None:
        in_background(
            self,
            partial(self._controls.cancel_sends, agent.key),
            lambda count: tell(self, f"Dropped {wording.counted(count, 'message')}.", title=agent.name),
        )

    def _reset(self, agent: AgentView, mode: str) -> None:
        def reset() -> str:
            try:
                return self._controls.reset(agent.key, mode)
            finally:
                self._resets_asked.discard(agent.key)

        self._resets_asked.add(agent.key)
        in_background(
            self,
            reset,
            partial(tell, self, title=agent.name),
            failed=partial(tell, self, title=agent.name, severity="error"),
        )

    def _arm(self, team: str, armed: bool) -> None:
        outcome = "armed for this tmux session" if armed else "disarmed, and only watched"
        in_background(
            self, partial(self._controls.arm, team, armed), lambda _: tell(self, f"Team {team} is {outcome}.")
        )

    def _hand_over(self, command: list[str] | None) -> None:
        if command is None:
            return
        try:
            with self.app.suspend():
                problem = _run_in_terminal(command)
        except SuspendNotSupported:
            problem = "this terminal cannot be handed over"
        if problem:
            raise CoralError(f"Could not attach: {problem}. Try it yourself: {shlex.join(command)}")


def _run_in_terminal(command: list[str]) -> str:
    """Say what went wrong, if anything. An exception would leave Textual suspended."""
    try:
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
    except OSError as error:
        return str(error)
    return (done.stderr.strip() or f"exit status {done.returncode}") if done.returncode else ""
