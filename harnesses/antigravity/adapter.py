"""The adapter for Google's Antigravity CLI, `agy`. It has not been run against the real program."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from harnesses.antigravity.files import FILES
from harnesses.antigravity.link import link_all
from harnesses.antigravity.screen import compaction_error, read_screen
from harnesses.contract import Harness, Link, Look, Reading, Sighting
from harnesses.conversation import Conversation
from harnesses.screen import Screen

# One-shot runs, servers, and sessions whose conversation is on another machine.
_OTHER_FLAGS = {"p", "print", "prompt", "h", "help", "version", "bg-updater", "remote-agent"}
_SUBCOMMANDS = {"acp", "changelog", "help", "install", "mcp", "models", "plugin", "remote-control", "update"}
_BANNER = re.compile(r"^[ ▄▀]*Antigravity CLI (\d{1,4})\.(\d{1,4})\.(\d{1,4})\s*$")
_CHIP = re.compile(r"\[Pasted text #\d+(?: \+(?P<lines>\d{1,9}) lines?| (?P<characters>\d{1,9}) chars)?\]")
_AUTO_MODE = re.compile(r"(?:\? for shortcuts)? +auto · ")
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
        if chip is None:
            return False
        # It is not known whether it counts the first line, or characters rather than bytes.
        if chip["lines"]:
            return int(chip["lines"]) - pasted.count("\n") in (0, 1)
        return not chip["characters"] or int(chip["characters"]) in (len(pasted), len(pasted.encode()))

    def compaction_error(self, screen: Screen) -> str | None:
        return compaction_error(screen)

    def cannot_compact(self, screen: Screen, conversation: Conversation) -> str | None:
        if banner := next(filter(None, map(_BANNER.match, reversed(screen.lines))), None):
            if tuple(map(int, banner.groups())) >= _FIRST_WITH_COMPACT:
                return None
            return f"Antigravity {'.'.join(banner.groups())} has no /compact; update it to 1.3.5 or later"
        # Auto mode came in the same release. Token counts have been seen only in later ones.
        footer = next((line for line in reversed(screen.lines) if line.strip()), "")
        has_compacted = any(not compaction.automatic for compaction in conversation.compactions)
        if has_compacted or _AUTO_MODE.match(footer) or conversation.requests:
            return None
        return "nothing shows that this Antigravity has /compact, which came in 1.3.5"


HARNESS = Antigravity()
