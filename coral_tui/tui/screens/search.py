"""Search everything that agents said and saw, as you type."""

import time
from functools import partial
from threading import Semaphore
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Label, OptionList, Static

from coral_tui.history.matching import MAX_QUERY_CHARACTERS, Query
from coral_tui.history.search import Results
from coral_tui.history.standing import Standing
from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView, Fleet
from coral_tui.tui import found
from coral_tui.tui.actions import bindings
from coral_tui.tui.background import in_background, tell
from coral_tui.tui.screens.conversation import ConversationScreen
from coral_tui.tui.screens.dialog import Dialog
from coral_tui.tui.text import hint, line
from coral_tui.tui.themes import MUTED
from coral_tui.wording import counted, one_line

_SHOWN_HITS = 50
_TYPING_PAUSE_SECONDS = 0.08
_SEARCHES_AT_ONCE = 2  # a search cannot be stopped, so leave room for the newest beside a slow one
_CHOSEN = "bold $text-primary on $primary 20%"
_INVITATION = (
    "Prompts, replies, tool calls and their results,\nalso from before a reset.\n\n"
    'All words must match. "Quotes make a phrase."'
)


class Question(NamedTuple):
    text: str
    session_id: str | None  # None for everything


class QueryInput(Input):
    # Bound here and not on the screen, so that Enter waits its turn behind the letters before it.
    BINDINGS: ClassVar[list[BindingType]] = bindings("query")


class SearchScreen(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("search")

    def __init__(self, controls: Controls, fleet: Fleet, agent: AgentView | None) -> None:
        hints = hint("open_hit", "opens"), hint("scope", "changes where"), hint("close", "closes")
        super().__init__("Search history", *hints)
        self._controls, self._fleet, self._agent = controls, fleet, agent
        self._session_id: str | None = None
        self._asked: Question | None = None
        self._is_answered = True
        self._open_once_answered = False
        self._answer: tuple[Query, Results] | None = None
        self._turns = Semaphore(_SEARCHES_AT_ONCE)
        self._input = QueryInput(placeholder="words to find", compact=True, max_length=MAX_QUERY_CHARACTERS)
        self._list = OptionList(markup=False, compact=True)
        self._list.can_focus = False

    def compose_body(self) -> ComposeResult:
        with Horizontal(id="query-row"):
            yield Label("Find", classes="name")
            yield self._input
        with Horizontal(id="where-row"):
            yield Label("In", classes="name")
            yield Static(id="where")
            yield Static(id="count")
        yield self._list
        yield Static(id="message")

    def on_mount(self) -> None:
        self.set_focus(self._input)  # at once, for letters that arrive with the key that opened us
        self._ask()

    def on_unmount(self) -> None:
        self._asked = None

    def on_input_changed(self) -> None:
        self._ask()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw_hits)

    def on_option_list_option_selected(self) -> None:
        self._open_hit()

    def on_input_submitted(self) -> None:
        is_retry = self._asked is None
        self._ask()
        if self._is_answered:
            self._open_hit()
        else:
            self._open_once_answered = not is_retry

    def action_step(self, hits: int) -> None:
        if self._list.highlighted is not None:
            self._list.highlighted = max(0, min(self._list.highlighted + hits, self._list.option_count - 1))

    async def action_turn(self, direction: str) -> None:
        await self._list.run_action(f"page_{direction}")

    def action_scope(self) -> None:
        if self._agent and self._agent.session_id:
            self._session_id = None if self._session_id else self._agent.session_id
            self._ask()
        elif self._agent:
            tell(self, f"No transcript is linked to {self._agent.name} yet.", severity="warning")
        else:
            tell(self, "No agent is selected, so everything is searched.", severity="warning")

    def _ask(self) -> None:
        question = Question(one_line(self._input.value), self._session_id)
        if question == self._asked:
            return
        self._asked, self._is_answered, self._open_once_answered = question, not question.text, False
        self.query_one("#where", Static).update(self._scopes())
        if question.text:
            self.query_one("#count", Static).update(line("searching…", MUTED))
            search, show = partial(self._search, question), partial(self._show, question)
            in_background(self, search, show, failed=partial(self._fail, question))
        else:
            self._say(
                line("Search what your agents said and saw", "bold"), Content.styled(_INVITATION, MUTED)
            )

    def _search(self, question: Question) -> Results | None:
        """In a thread. A question that has been replaced meanwhile is not searched for."""
        time.sleep(_TYPING_PAUSE_SECONDS)
        with self._turns:
            if question is not self._asked:
                return None
            return self._controls.history().search(question.text, question.session_id, _SHOWN_HITS)

    def _show(self, question: Question, results: Results | None) -> None:
        if question is not self._asked or results is None:
            return
        self._is_answered = True
        if not results.hits:
            wider = hint("scope", "searches everything.") if question.session_id else Content()
            advice = line("Try fewer words, or just the start of one. ", MUTED) + " " + wider
            self._say(line(f"No match for “{question.text}”", "bold"), advice.rstrip())
            return
        self._answer = Query([question.text]), results
        self.query_one("#count", Static).update(line(_count(results), MUTED))
        self.add_class("-hits")
        self._list.highlighted = None
        self._draw_hits()
        if self._open_once_answered:
            self._open_hit()
        if not question.session_id:
            in_background(self, partial(self._standings, question, results), partial(self._mark, results))

    def _standings(self, question: Question, results: Results) -> dict[tuple[str, int], Standing]:
        """In a thread. Only a search of an agent's own history tells what it still has in context."""
        live = {agent.session_id for agent in self._fleet.agents}
        standings: dict[tuple[str, int], Standing] = {}
        for session_id in {hit.source.transcript.session_id for hit in results.hits} & live:
            if question is self._asked:
                own = self._controls.history().search(question.text, session_id, _SHOWN_HITS)
                standings |= {(hit.source.name, hit.line): hit.standing for hit in own.hits}
        return standings

    def _mark(self, results: Results, standings: dict[tuple[str, int], Standing]) -> None:
        if standings and self._answer and self._answer[1] is results:
            for hit in results.hits:
                hit.standing = standings.get((hit.source.name, hit.line), hit.standing)
            self._draw_hits()

    def _fail(self, question: Question, sentence: str) -> None:
        if question is self._asked:
            self._asked = None  # so that Enter asks it again
            self._say(
                line("× The search failed", "bold $text-error"),
                line(sentence),
                hint("open_hit", "tries again"),
            )

    def _say(self, *parts: Content) -> None:
        self._answer = None
        self._list.clear_options()
        self.remove_class("-hits")
        self.query_one("#count", Static).update("")
        self.query_one("#message", Static).update(Content("\n\n").join(parts))

    def _scopes(self) -> Content:
        everything = Content.styled(" everything ", MUTED if self._session_id else _CHOSEN)
        if not self._agent:
            return everything
        own = line(self._agent.name).truncate(24, ellipsis=True) + "’s own history"
        return everything + " " + own.pad(1, 1).stylize(_CHOSEN if self._session_id else MUTED)

    def _draw_hits(self) -> None:
        if not self._answer:
            return
        query, results = self._answer
        highlight, now = found.Highlighter(query), self._fleet.time or time.time()
        # A hidden list has no size yet. Leave out its scrollbar and padding.
        width = max(20, self.query_one("#dialog").size.width - 3)
        selected = self._list.highlighted or 0
        self._list.clear_options()
        for hit in results.hits:
            self._list.add_options([found.hit_rows(hit, highlight, self._fleet, now, width), None])
        self._list.highlighted = selected

    def _open_hit(self) -> None:
        if self._answer and self._list.highlighted is not None and self.is_active:
            query, results = self._answer
            hit = results.hits[self._list.highlighted]
            self.app.push_screen(ConversationScreen(self._controls, self._fleet, hit, query))


def _count(results: Results) -> str:
    total = counted(results.total, "hit") if results.is_total_exact else f"{results.total:,}+ hits"
    return f"best {len(results.hits)} of {total}" if len(results.hits) < results.total else total


def build(controls: Controls, fleet: Fleet, selected: AgentView | None) -> SearchScreen:
    return SearchScreen(controls, fleet, selected)
