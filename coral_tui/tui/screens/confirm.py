"""The questions asked before anything is typed into an agent."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Static

from coral_tui import wording
from coral_tui.supervisor.fleet import AgentView, TeamView
from coral_tui.tui import cells
from coral_tui.tui.actions import bindings
from coral_tui.tui.screens.dialog import Dialog
from coral_tui.tui.text import dotted, hint, line, paragraphs
from coral_tui.tui.themes import MUTED


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("confirm")
    AUTO_FOCUS = "#cancel"

    def __init__(self, question: str, verb: str, *body: Static) -> None:
        super().__init__(question, hint("yes", "confirms"), hint("close", "cancels"))
        self._verb = verb
        self._body = body

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(*self._body, can_focus=False)
        with Horizontal(classes="buttons"):
            yield Button("Cancel", id="cancel", compact=True)
            yield Button(self._verb, id="confirm", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "confirm")

    def key_left(self) -> None:
        self.focus_previous()

    def key_right(self) -> None:
        self.focus_next()


def confirm_reset(agent: AgentView) -> Confirm:
    size = "size unknown" if agent.context_tokens is None else f"{cells.size(agent)} tokens"
    facts = f"team {agent.team}", agent.harness, f"pane {agent.pane}", size
    return Confirm(
        f"Reset {agent.name} now?",
        "Reset",
        Static(dotted(line(agent.name, "bold"), *(line(fact, MUTED) for fact in facts))),
        Static("This exact line is typed into its pane, then Enter:"),
        Static(paragraphs(agent.reset_line), classes="typed"),
        Static(line("The agent can recall what is dropped with coral-agent history.", MUTED)),
    )


def confirm_arming(team: TeamView, members: Sequence[AgentView]) -> Confirm:
    rule = (
        f"An agent is compacted once it is past {wording.tokens(team.limit_tokens)} tokens"
        f"{' (less on a small window)' * any(a.limit_tokens < team.limit_tokens for a in members)} and has "
        f"been idle for {wording.duration(team.quiet_seconds)}, at most once every "
        f"{wording.duration(team.cooldown_seconds)}. A draft, a dialog or your typing holds it back."
    )
    commands = {agent.harness: agent.reset_line.partition(" ")[0] for agent in members}
    routes = ", ".join(f"{command} in {harness}" for harness, command in sorted(commands.items()))
    over = [agent.name for agent in members if (agent.context_tokens or 0) > agent.limit_tokens]
    due = f"Past the limit now: {', '.join(over)}." if over else "No agent is past the limit now."
    return Confirm(
        f"Arm team {team.name} ({wording.counted(len(members), 'agent')})?",
        "Arm",
        Static(line(rule)),
        Static(line(f"It acts by typing into the pane: {routes}.")),
        Static(line(due, "$text-warning" if over else "")),
        Static(dotted(line("This lasts for this tmux session", MUTED), hint("arm", "disarms it again"))),
    )
