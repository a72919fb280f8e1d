"""What an adapter tells us about its CLI running in a pane."""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from harnesses.conversation import Conversation
from harnesses.events import Described
from harnesses.files import Environ, Transcript, TranscriptFiles
from harnesses.screen import Screen

State = Literal["idle", "busy", "draft", "dialog", "limited", "compacting", "exited", "unknown"]
Setting = Literal["model", "thinking level"]


class Reading(Struct, frozen=True):
    """What a screen shows. `reason` is a short lower-case phrase for a person, and quotes no draft."""

    state: State
    reason: str
    safe_to_type: bool = False  # only ever true when idle; some idle screens are still not safe
    input_text: str | None = None  # what Enter would submit; None unless that is all Enter would do
    window_tokens: int | None = None


class Process(Struct, frozen=True):
    pid: int
    started_at: float  # epoch seconds
    name: str
    argv: tuple[str, ...]
    cwd: Path
    environ: Environ
    open_files: Callable[[], list[Path]] = list


class Link(Struct, frozen=True):
    """Which transcript a pane shows, and how we know.

    "fresh" is a session that has no transcript yet. "tie" is a real doubt, and blocks automatic resets.
    """

    certainty: Literal["exact", "inferred", "fresh", "tie"]
    evidence: str
    transcript: Transcript | None = None


class Sighting(Struct, frozen=True):
    process: Process
    screen: Screen
    previous: Link | None = None  # what `link` last said of this process


# Gives a transcript's up-to-date conversation. It is cached: asking again costs one stat.
Look = Callable[[Transcript], Conversation]


class Harness(ABC):
    name: str
    title: str
    executable: str
    tested_version: str | None  # None if it has never been run live
    files: TranscriptFiles
    compact_line: str
    clear_line: str
    cache_seconds: int  # the cache lifetime, where the transcript does not show it

    @abstractmethod
    def recognises(self, name: str, argv: Sequence[str]) -> bool:
        """Whether this is the interactive CLI itself: not its wrapper, its daemon or a one-shot run."""

    @abstractmethod
    def link(self, sightings: Sequence[Sighting], look: Look) -> list[Link]:
        """A link for each of this harness's panes. They come together, as one's claim rules out another's."""

    @abstractmethod
    def read_screen(self, screen: Screen) -> Reading:
        """Read a screen whose agent has the keyboard. A layout that it does not know is "unknown"."""

    @abstractmethod
    def is_paste_chip(self, input_text: str, pasted: str) -> bool:
        """Whether `input_text` is exactly the one chip that the CLI shows in place of `pasted`."""

    def can_show(self, screen: Screen, text: str) -> bool:
        """Whether the input would show all of `text`, or its chip. What cannot be checked is never pasted."""
        return True

    def reported_status(self, process: Process) -> tuple[str | None, str | None]:
        """The screen's `pid_status` and `pid_waiting_for`, for a CLI that publishes them."""
        return None, None

    def input_padding(self, process: Process) -> int:
        """The screen's `input_padding`, which looks just like typed spaces."""
        return 0

    def known_window(self, process: Process, model: str) -> int | None:
        """The context window, where neither transcript nor screen shows it but it is certain."""
        return None

    def cannot_compact(self, screen: Screen, conversation: Conversation) -> str | None:
        """Why `compact_line` must not be typed, if it must not."""
        return None

    def compaction_error(self, screen: Screen) -> str | None:
        """The newest thing on screen, if it is a failed compaction that the transcript would not record."""
        return None

    def work_on_screen(self, screen: Screen) -> str | None:
        """Background work that a clear would end, and that the transcript may not record."""
        return None

    def shows_new_session(self, screen: Screen) -> bool:
        """Whether a clear has finished, for a CLI that loses what is submitted before then."""
        return True

    def restoring_lines(self, facts: Described) -> dict[Setting, str]:
        """The command that brings back each of these settings that a clear would lose."""
        return {}

    def shows_setting(self, screen: Screen, setting: Setting, facts: Described) -> bool:
        """Whether the screen shows that one of those settings is as in `facts`."""
        return True

    def classify(self, screen: Screen) -> Reading:
        """`read_screen`, after the two things that make any screen a lie."""
        if not screen.agent_in_foreground:
            return Reading("exited", "the agent has exited or is suspended")
        reading = self.read_screen(screen)
        if screen.in_mode:
            return Reading(reading.state, "the pane is in a tmux mode", window_tokens=reading.window_tokens)
        return reading

    def holds_only(self, reading: Reading, pasted: str) -> bool:
        """Whether Enter would submit `pasted` and nothing else. Wrapping moves white space: ignore it."""
        shown = reading.input_text
        if not shown:
            return False
        return "".join(shown.split()) == "".join(pasted.split()) or self.is_paste_chip(shown, pasted)


def wrapped_rows(text: str, width: int) -> int:
    """How many rows an input of this width needs for `text`. A wide character takes two columns."""
    lines = re.sub(r"[^\x00-\u10ff]", "xx", text).split("\n")
    return sum(len(textwrap.wrap(line, max(1, width), break_on_hyphens=False)) or 1 for line in lines)


def is_one_word(value: str | None) -> bool:
    """Whether a name from a transcript can stand as a command's argument."""
    return re.fullmatch(r"\w[\w.:/@+~-]{0,200}", value or "") is not None
