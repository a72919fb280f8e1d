"""The adapter for Google's Antigravity CLI, `agy`. It has not been run against the real program."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from harnesses.antigravity.files import FILES
from harnesses.antigravity.link import link_all
from harnesses.antigravity.screen import read_screen
from harnesses.contract import Harness, Link, Look, Reading, Sighting
from harnesses.conversation import Conversation
from harnesses.screen import Screen

# One-shot runs, and the updater that it starts in the background.
_OTHER_FLAGS = {"p", "print", "prompt", "h", "help", "version", "bg-updater"}
_SUBCOMMANDS = {"agents", "changelog", "help", "install", "mcp", "models", "plugin", "plugins", "update"}
_BANNER = re.compile(r"^[ ▄▀]*Antigravity CLI (\d{1,4})\.(\d{1,4})\.(\d{1,4})\s*$")
_CHIP = re.compile(r"\[Pasted text #\d+(?: \+(\d{1,9}) lines?)?\]")
_FIRST_WITH_COMPACT = (1, 3, 5)


class Antigravity(Harness):
    name = "antigravity"
    title = "Antigravity"
    executable = "agy"
    tested_version = None
    files = FILES
    # Words after the command would be a new prompt, not a focus for the summary.
    compact_line = "/compact"
    clear_line = "/clear"
    cache_seconds = 300  # assumed: Gemini states no lifetime for its implicit cache

    def recognises(self, name: str, argv: Sequence[str]) -> bool:
        if self.executable not in (name, *(PurePath(program).name for program in argv[:1])):
            return False
        flags = {word.lstrip("-").partition("=")[0] for word in argv[1:] if word.startswith("-")}
        return flags.isdisjoint(_OTHER_FLAGS) and _SUBCOMMANDS.isdisjoint(argv[1:2])

    def link(self, sightings: Sequence[Sighting], look: Look) -> list[Link]:
        return link_all(sightings, look)

    def read_screen(self, screen: Screen) -> Reading:
        return read_screen(screen)

    def is_paste_chip(self, input_text: str, pasted: str) -> bool:
        chip = _CHIP.fullmatch(input_text.strip())
        # Whether its count includes the first line is not known.
        return chip is not None and (chip[1] is None or int(chip[1]) - pasted.count("\n") in (0, 1))

    def cannot_compact(self, screen: Screen, conversation: Conversation) -> str | None:
        if banner := next(filter(None, map(_BANNER.match, reversed(screen.lines))), None):
            if tuple(map(int, banner.groups())) >= _FIRST_WITH_COMPACT:
                return None
            return f"Antigravity {'.'.join(banner.groups())} has no /compact; update it to 1.3.5 or later"
        if conversation.requests or any(not done.automatic for done in conversation.compactions):
            return None
        return "nothing shows that this Antigravity has /compact, which came in 1.3.5"


HARNESS = Antigravity()
