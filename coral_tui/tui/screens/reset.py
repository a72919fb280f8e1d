"""The question before a reset: in which mode, and exactly what that types."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView, ResetPlan
from coral_tui.tui import cells
from coral_tui.tui.actions import bindings
from coral_tui.tui.background import in_background
from coral_tui.tui.screens.dialog import Question
from coral_tui.tui.text import dotted, hint, keys_hint, line, paragraphs
from coral_tui.tui.themes import MUTED
from coral_tui.tui.widgets.choices import Choices


class ResetScreen(Question[str]):
    """Answers with the mode that was confirmed."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("modes", "reading")

    def __init__(self, controls: Controls, agent: AgentView) -> None:
        super().__init__(
            f"Reset {agent.name} now?", "Reset", keys_hint("←→", "mode"), hint("read_on", "scrolls")
        )
        self._controls = controls
        self._agent = agent
        self._plans: list[ResetPlan] = []
        self._shown: ResetPlan | None = None

    def compose_question(self) -> ComposeResult:
        agent = self._agent
        size = "size unknown" if agent.context_tokens is None else f"{cells.size(agent)} tokens"
        facts = f"team {agent.team}", agent.harness, f"pane {agent.pane}", size
        yield Static(dotted(line(agent.name, "bold"), *(line(fact, MUTED) for fact in facts)))
        yield Choices()
        yield VerticalScroll(Static(line("Checking the pane…", MUTED)), can_focus=False)

    def on_mount(self) -> None:
        self.query_one("#confirm", Button).disabled = True
        plans = partial(self._controls.reset_plans, self._agent.key)
        in_background(self, plans, self._offer, failed=lambda why: self._explain(_refusal(why)))

    def _offer(self, plans: list[ResetPlan]) -> None:
        self._plans = sorted(plans, key=lambda plan: plan.mode != self._agent.mode)
        refused = [plan.mode for plan in plans if plan.refusal]
        self.query_one(Choices).offer([plan.mode for plan in self._plans], unavailable=refused)

    def on_choices_changed(self) -> None:
        self._shown = plan = self._plans[self.query_one(Choices).index]
        self.query_one("#confirm", Button).disabled = bool(plan.refusal)
        details = [_refusal(f"Not now: {plan.refusal}")] if plan.refusal else _steps(plan)
        self._explain(Static(line(plan.summary), classes="summary"), *details)

    def _explain(self, *parts: Static) -> None:
        page = self.query_one(VerticalScroll)
        page.remove_children()
        page.mount(*parts)
        page.scroll_home(animate=False)

    def action_step(self, direction: int) -> None:
        self.query_one(Choices).step(direction)

    def action_turn(self, pages: int) -> None:
        page = self.query_one(VerticalScroll)
        page.scroll_relative(y=pages * page.size.height, animate=False)

    def action_confirm(self) -> None:
        if self._shown and not self._shown.refusal:
            self.dismiss(self._shown.mode)


def _refusal(sentence: str) -> Static:
    return Static(line(sentence, "$text-warning"))


def _steps(plan: ResetPlan) -> list[Static]:
    several = len(plan.steps) > 1
    steps = (
        Content.styled(f"{number}. " * several, MUTED) + paragraphs(step)
        for number, step in enumerate(plan.steps, 1)
    )
    what = f"These {len(plan.steps)} steps are" if several else "This is"
    return [
        Static(line(f"{what} typed into its pane:", MUTED)),
        *(Static(step, classes="typed") for step in steps),
    ]
