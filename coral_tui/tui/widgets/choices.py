"""A row of words, of which one is chosen."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widgets import Static

from coral_tui.tui.text import line
from coral_tui.tui.themes import MUTED


class Choices(Static):
    ALLOW_SELECT = False

    class Changed(Message):
        pass

    index = 0
    _words: Sequence[Content] = ()

    def offer(self, words: Sequence[str], index: int = 0, *, unavailable: Sequence[str] = ()) -> None:
        self._words = [line(word, "strike" * (word in unavailable)) for word in words]
        self._choose(index)

    def step(self, direction: int) -> None:
        if self._words:
            self._choose((self.index + direction) % len(self._words))

    def _choose(self, index: int) -> None:
        self.index = index
        self.update(
            Content(" ").join(
                word.pad(1, 1)
                .stylize("bold $background on $primary" if each == index else f"{MUTED} on $panel")
                # As metadata for on_click, since Textual restyles an @click span as a link.
                .stylize(Style.from_meta({"choice": each}))
                for each, word in enumerate(self._words)
            )
        )
        self.post_message(self.Changed())

    def on_click(self, event: events.Click) -> None:
        if (index := event.style.meta.get("choice")) is not None:
            self._choose(index)
