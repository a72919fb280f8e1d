"""The conversation around a hit. More is read from history as either end comes near."""

from functools import partial

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from coral_tui.history.entries import Entry
from coral_tui.history.matching import Query
from coral_tui.history.passage import Passage
from coral_tui.history.search import Hit
from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import Fleet
from coral_tui.tui import found
from coral_tui.tui.background import in_background, tell
from coral_tui.tui.screens.dialog import Dialog
from coral_tui.tui.text import dotted, hint, line
from coral_tui.tui.themes import KEY, MUTED
from coral_tui.tui.widgets.reader import Paragraph, Reader, paragraphs_of

_LINES_PER_READ = 40
_READ_AHEAD_PARAGRAPHS = 100
_EARLIER, _LATER = -1, 1
_ENDS = {
    _EARLIER: [Paragraph(line("The session starts here.", f"italic {MUTED}")), Paragraph("")],
    _LATER: [Paragraph(line("Nothing later was said in this session.", f"italic {MUTED}"))],
}


class ConversationScreen(Dialog[None]):
    def __init__(self, controls: Controls, fleet: Fleet, hit: Hit, query: Query) -> None:
        scrolling = Content.assemble(("↑↓ PgUp PgDn", KEY), (" scroll", MUTED))
        super().__init__("Conversation", scrolling, hint("close", "goes back"))
        self._controls, self._hit, self._query = controls, hit, query
        session = line(f"session {hit.source.name[:8]}, entry {hit.number}", MUTED)
        self._about = dotted(found.origin(hit, fleet), found.standing(hit), session)
        self._reader = Reader(found.Highlighter(query), hit.line)
        self._read_on_from: dict[
            int, int
        ] = {}  # a line for each direction that has more, and no read under way

    def compose_body(self) -> ComposeResult:
        yield Static(self._about, id="about")
        yield Static(line("Reading…", MUTED), id="message")
        yield self._reader

    def on_mount(self) -> None:
        in_background(self, partial(self._read, self._hit.line), self._open, failed=self._fail)

    def _read(self, line_number: int) -> Passage:
        return self._controls.history().passage(replace(self._hit, line=line_number), _LINES_PER_READ)

    def _open(self, passage: Passage) -> None:
        self._reader.extend(_LATER, paragraphs_of(passage.entries))
        self._add(_EARLIER, passage)
        self._add(_LATER, passage)
        self.query_one("#message").display = False
        self.call_after_refresh(self._reader.reveal, *self._place_of_hit(passage.entries))

    def _place_of_hit(self, entries: list[Entry]) -> tuple[Entry, int]:
        for entry in entries:
            if entry.role == self._hit.role and (match := self._query.match(entry.text)):
                return entry, match.position
        return entries[0], 0

    def _fail(self, sentence: str) -> None:
        self.query_one("#message", Static).update(line(f"× {sentence}", "$text-error"))

    def on_reader_moved(self) -> None:
        for direction in list(self._read_on_from):
            if self._reader.paragraphs_left(direction) < _READ_AHEAD_PARAGRAPHS:
                read = partial(self._read, self._read_on_from.pop(direction))
                failed = partial(tell, self, title="Cannot read further", severity="error")
                in_background(self, read, partial(self._add, direction), failed=failed)

    def _add(self, direction: int, passage: Passage) -> None:
        entries = passage.before if direction == _EARLIER else passage.after
        self._reader.extend(direction, paragraphs_of(entries))
        lines = {entry.line for entry in entries}
        if len(lines) < _LINES_PER_READ:
            self._reader.extend(direction, _ENDS[direction])
        else:
            self._read_on_from[direction] = min(lines) if direction == _EARLIER else max(lines)
