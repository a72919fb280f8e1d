"""What an agent would keep: each part's size against its budget, and its text."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from coral_tui import wording
from coral_tui.supervisor import previews
from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView, Preview, PreviewPart
from coral_tui.tui.actions import bindings
from coral_tui.tui.background import in_background
from coral_tui.tui.screens.dialog import Dialog
from coral_tui.tui.text import dotted, hint, keys_hint, line, paragraphs
from coral_tui.tui.themes import FAINT, MUTED
from coral_tui.tui.widgets.choices import Choices

_NAME_WIDTH, _BAR_WIDTH = 14, 14
_SHOWN_CHARACTERS = 100_000


class PreviewScreen(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("preview", "reading")
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (126, "-wide")]  # noqa: RUF012

    def __init__(self, controls: Controls, agent: AgentView) -> None:
        self._modes: tuple[str, ...] = previews.PREVIEW_MODES
        hints = [keys_hint("↑↓", "part"), hint("read_on", "scrolls"), hint("close", "closes")]
        switching = [keys_hint("←→", "mode")] * (len(self._modes) > 1)
        super().__init__(f"What {agent.name} would keep", *switching, *hints)
        self._build = partial(controls.preview, agent.key)
        self._size_estimated = agent.context_estimated
        self._parts: list[PreviewPart] = []
        self._choices, self._list = Choices(), OptionList(compact=True)
        self._total, self._text = Static(id="total"), Static()
        self._page = VerticalScroll(self._text, classes="panel", can_focus=False)

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self._choices, self._total, id="mode-row")
        yield Container(self._list, self._page, id="halves")

    def on_mount(self) -> None:
        self._choices.offer(self._modes)

    def on_choices_changed(self) -> None:
        self.workers.cancel_node(self)  # a slow answer for the last mode must not pass for this one's
        self._explain("Building…", MUTED)
        build = partial(self._build, self._modes[self._choices.index])
        in_background(self, build, self._show, failed=partial(self._explain, style="$text-warning"))

    def _explain(self, sentence: str, style: str) -> None:
        self._parts = []
        self._list.clear_options()
        self._total.update("")
        self._read("", line(sentence, style))

    def _show(self, preview: Preview) -> None:
        about = "~" * preview.estimated
        self._total.update(self._summary(preview, about))
        whole = PreviewPart("everything", preview.text, preview.tokens, preview.tokens_before)
        self._parts = [whole, *preview.parts]
        self._list.set_options(_row(part, about, is_whole=part is whole) for part in self._parts)
        self._list.highlighted = 0

    def _summary(self, preview: Preview, about: str) -> Content:
        size = line(f"{about}{preview.tokens:,} tokens", "bold")
        if not (before := preview.tokens_before):
            return dotted(size, line("present size unknown", MUTED))
        present = f" in place of {'~' * self._size_estimated}{wording.tokens(before)}"
        share = preview.tokens / before
        saving = f"{min(0.99, 1 - share):.0%} smaller" if share < 1 else "no smaller"
        return dotted(size + present, line(saving, "$text-success" if share < 1 else "$text-warning"))

    def on_option_list_option_highlighted(self) -> None:
        if self._list.highlighted is None:
            return
        part = self._parts[self._list.highlighted]
        if rest := len(part.text[_SHOWN_CHARACTERS:]):
            note = f"\n… and {wording.counted(rest, 'more character')}: `coral-tui preview` prints it all"
        else:
            note = "" if part.text else "Nothing for this part."
        self._read(part.name, paragraphs(part.text[:_SHOWN_CHARACTERS]) + Content.styled(note, MUTED))

    def _read(self, title: str, text: Content) -> None:
        self._page.border_title = line(title)
        self._text.update(text)
        self._page.scroll_home(animate=False)

    def action_step(self, direction: int) -> None:
        self._choices.step(direction)

    def action_part(self, direction: int) -> None:
        (self._list.action_cursor_down if direction > 0 else self._list.action_cursor_up)()

    def action_turn(self, pages: int) -> None:
        self._page.scroll_relative(y=pages * self._page.size.height, animate=False)


def _row(part: PreviewPart, about: str, *, is_whole: bool) -> Content:
    name = line(part.name, "bold" if is_whole else "" if part.text else MUTED)
    count = f"{about * bool(part.tokens)}{part.tokens:,}"
    figures = f" {count:>8}"
    bar, against = Content(" " * _BAR_WIDTH), ""
    if budget := part.budget_tokens:
        filled = min(_BAR_WIDTH, max(part.tokens > 0, round(part.tokens / budget * _BAR_WIDTH)))
        style = "$text-warning" if part.tokens > budget else "$text-success"
        bar = Content.assemble(("━" * filled, style), ("━" * (_BAR_WIDTH - filled), FAINT))
        against = f" of {wording.tokens(budget)} now" if is_whole else f" of {budget:,}"
    return Content.assemble(
        name.truncate(_NAME_WIDTH, ellipsis=True, pad=True), " ", bar, figures, (against, MUTED)
    )


build = PreviewScreen
