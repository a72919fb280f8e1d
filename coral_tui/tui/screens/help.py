"""The keys, and what the table's symbols mean."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import Container, VerticalGroup
from textual.content import Content
from textual.widgets import Static

from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView, Fleet
from coral_tui.tui import cells, marks
from coral_tui.tui.actions import ACTIONS, Scope, key_names
from coral_tui.tui.screens.dialog import Dialog, Page
from coral_tui.tui.themes import KEY

_TERM_WIDTH = 14
_FIGURES = (
    (cells.gauge(70, 100, 10), "context; │ is the reset limit"),
    (Content("~48k"), "estimated, until the next request"),
    (Content("48k*"), "the model's window is assumed"),
    (Content("tie"), "several transcripts fit: no auto reset"),
    (Content("4:12, cold"), "time left on the prompt cache"),
    (Content("$1.20+"), "at least: part of it has no price"),
    (Content("unpriced"), "no price is known for the model"),
    (Content("sim"), "a simulated agent"),
)


class HelpScreen(Dialog[None]):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (124, "-wide")]  # noqa: RUF012

    def compose_body(self) -> ComposeResult:
        states = (
            (Content.styled(f"{look.glyph} {state}", look.style), look.meaning)
            for state, look in cells.STATES.items()
        )
        with Page(), Container(id="sections"):
            yield _section("Keys", _keys("fleet"))
            with VerticalGroup():
                yield _section("States", states)
                yield _section("Marks", ((Content.styled(m.sign, m.style), m.meaning) for m in marks.ALL))
            yield _section("Moving about", _keys("table", "filter", "dialog"))
            yield _section("Figures", _FIGURES)
            yield _section("Searching history", _keys("search", "query"))


def _keys(*scopes: Scope) -> list[tuple[Content, str]]:
    return [(Content.styled("  ".join(key_names(a)), KEY), a.help) for a in ACTIONS if a.scope in scopes]


def _section(heading: str, rows: Iterable[tuple[Content, str]]) -> Static:
    lines = (term.truncate(_TERM_WIDTH, pad=True) + meaning for term, meaning in rows)
    return Static(Content("\n").join([Content.styled(heading, "bold"), *lines]))


def build(controls: Controls, fleet: Fleet, selected: AgentView | None) -> HelpScreen:
    return HelpScreen("Help")
