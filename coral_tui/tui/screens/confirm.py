"""Questions that need a plain yes."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from coral_tui import wording
from coral_tui.supervisor.fleet import AgentView, TeamView
from coral_tui.tui.screens.dialog import Question
from coral_tui.tui.text import dotted, hint, line
from coral_tui.tui.themes import MUTED


class Confirm(Question[bool]):
    def __init__(self, question: str, verb: str, *body: Static) -> None:
        super().__init__(question, verb)
        self._body = body

    def compose_question(self) -> ComposeResult:
        yield VerticalScroll(*self._body, can_focus=False)

    def action_confirm(self) -> None:
        self.dismiss(True)

    def key_left(self) -> None:
        self.focus_previous()

    def key_right(self) -> None:
        self.focus_next()


def confirm_arming(team: TeamView, members: Sequence[AgentView]) -> Confirm:
    over = [a.name for a in members if (a.context_tokens or 0) > a.limit_tokens and not a.excluded]
    due = f"Past the limit now: {', '.join(over)}." if over else "No agent is past the limit now."
    return Confirm(
        f"Arm team {team.name} ({wording.counted(len(members), 'agent')})?",
        "Arm",
        Static(line(team.summary)),
        Static("It types into the pane, or asks an integration. A draft, a dialog or typing holds it back."),
        Static(line(due, "$text-warning" if over else "")),
        Static(dotted(line("This lasts for this tmux session", MUTED), hint("arm", "disarms it again"))),
    )


def confirm_unsending(agent: AgentView) -> Confirm:
    return Confirm(
        f"Drop what is waiting for {agent.name}?",
        "Drop",
        *(Static(line(text), classes="typed") for text in agent.waiting_messages),
        Static(line("Only messages from a person are dropped. A handoff note keeps waiting.", MUTED)),
    )
