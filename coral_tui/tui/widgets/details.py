"""The selected agent: its pane, its last reply and its context. Side by side if they fit, else as tabs."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.reactive import reactive
from textual.style import Style
from textual.widget import Widget

from coral_tui import wording
from coral_tui.supervisor.fleet import AgentView
from coral_tui.tui import cells, marks
from coral_tui.tui.text import dotted, line, paragraphs, terminal_lines
from coral_tui.tui.themes import KEY, MUTED
from coral_tui.tui.widgets.chart import draw_chart
from coral_tui.tui.widgets.steady import Steady

_VIEWS = {"pane": "Live pane", "reply": "Last reply", "context": "Context"}
_SIDE_BY_SIDE_WIDTH, _SIDE_BY_SIDE_HEIGHT = 110, 18
_REPLY_CHARACTERS = 20_000
_LINKS = {
    "exact": "Linked exactly",
    "inferred": "Link inferred",
    "fresh": "No transcript yet",
    "tie": "Transcripts tie",
}


class LivePane(Widget):
    ansi = reactive("")

    def render(self) -> Text | Content:
        lines = terminal_lines(self.ansi)
        if not lines:
            return Content.styled("Nothing on this pane's screen.", MUTED)
        return Text("\n").join(lines[-self.size.height :])


class Chart(Steady):
    _drawn: tuple[AgentView, float] | None = None

    def plot(self, agent: AgentView, now: float) -> None:
        self._drawn = agent, now
        self.show(draw_chart(agent, now, *self.size))

    def on_resize(self) -> None:
        if self._drawn:
            self.plot(*self._drawn)


class Details(Vertical):
    view = "pane"
    _agent_key = ""

    def compose(self) -> ComposeResult:
        yield Steady(id="identity")
        yield Steady(id="outlook")
        yield Steady(id="marks")
        with Horizontal():
            yield LivePane(id="pane", classes="panel")
            with Vertical(id="side"):
                with Vertical(id="context", classes="panel"):
                    yield Chart()
                    yield Steady(id="facts")
                with VerticalScroll(id="reply", classes="panel", can_focus=False):
                    yield Steady(id="reply-text")

    def show(self, agent: AgentView, now: float) -> None:
        self.query_one("#identity", Steady).show(_identity(agent))
        self.query_one("#outlook", Steady).show(_outlook(agent, now))
        standing, label = marks.in_words(agent, now), self.query_one("#marks", Steady)
        label.show(standing)
        label.display = bool(standing)
        self.query_one(LivePane).ansi = agent.screen_ansi
        self.query_one(Chart).plot(agent, now)
        self.query_one("#facts", Steady).show(_facts(agent))
        self.query_one("#reply-text", Steady).show(_reply(agent))
        if agent.key != self._agent_key:
            self._agent_key = agent.key
            self.query_one("#reply").scroll_home(animate=False)

    def next_view(self) -> None:
        """As tabs, the next one. Side by side, the views after the first are each shown enlarged."""
        views = list(_VIEWS)
        self.open_view(views[(views.index(self.view) + 1) % len(views)])

    def open_view(self, view: str) -> None:
        self.view = view
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        fits = self.size.width >= _SIDE_BY_SIDE_WIDTH and self.size.height >= _SIDE_BY_SIDE_HEIGHT
        together = fits and self.view == "pane"
        self.query_one("#side").display = together or self.view != "pane"
        for view, title in _VIEWS.items():
            panel = self.query_one(f"#{view}")
            panel.display = together or view == self.view
            panel.border_title = Content(title) if together else self._tabs()

    def _tabs(self) -> Content:
        return dotted(
            *(
                Content.styled(title, KEY if view == self.view else MUTED).stylize(
                    Style.from_meta({"@click": f"screen.view('{view}')"})
                )
                for view, title in _VIEWS.items()
            )
        )


def _identity(agent: AgentView) -> Content:
    return dotted(
        line(agent.name, "bold"),
        line(f"team {agent.team}, {'armed' if agent.armed else 'not armed'}", cells.team_style(agent)),
        line(agent.harness, MUTED),
        line(agent.model or "", MUTED),
        line(f"{agent.pane} in {agent.cwd}", MUTED),
    )


def _outlook(agent: AgentView, now: float) -> Content:
    lasted = Content.styled(f" for {wording.duration(now - agent.state_since)}", MUTED)
    return dotted(cells.state(agent) + lasted, cells.reason(agent))


def _facts(agent: AgentView) -> Content:
    window = f"window {wording.tokens(agent.window_tokens)}" + " (assumed)" * agent.window_assumed
    sizes = dotted(
        line("Size unknown" if agent.context_tokens is None else f"{cells.size(agent)} tokens", "bold"),
        line(f"limit {wording.tokens(agent.limit_tokens)}", MUTED),
        line(window if agent.window_tokens else "window unknown", MUTED),
    )
    link = ": ".join(filter(None, (_LINKS[agent.link], agent.link_evidence)))
    lines = [sizes, line(link, "$text-warning" if agent.link == "tie" else MUTED)]
    lines.append(line(": ".join(filter(None, (f"By {agent.route}", agent.route_note))), MUTED))
    if agent.unpriced_models:
        lines.append(line(f"No price is known for {', '.join(agent.unpriced_models)}", MUTED))
    return Content("\n").join(lines)


def _reply(agent: AgentView) -> Content:
    if not agent.last_reply:
        return Content.styled("No reply yet.", MUTED)
    rest = len(agent.last_reply) - _REPLY_CHARACTERS
    more = f"… and {wording.counted(rest, 'more character')}" if rest > 0 else ""
    return paragraphs(agent.last_reply[:_REPLY_CHARACTERS]) + Content.styled(more, MUTED)
