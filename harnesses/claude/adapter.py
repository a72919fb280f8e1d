"""Claude Code, as a harness."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from harnesses.claude.files import FILES
from harnesses.claude.linking import link_panes
from harnesses.claude.pid_file import read_pid_file
from harnesses.claude.screen import read_screen
from harnesses.contract import Harness, Link, Look, Process, Reading, Sighting, wrapped_rows
from harnesses.screen import Screen

_RUNTIMES = ("node", "nodejs", "bun")
_PROGRAM = re.compile(
    r"(?:^|/)(?:claude(?:\.exe|-code)?|claude/versions/\d[^/]*|@anthropic-ai/claude-code/cli\.m?js)$"
)
_SUBCOMMANDS = re.compile(
    r"accept-program|agents|attach|auth|auto-mode|bg-[\w-]+|config|daemon|doctor|gateway|import|install|kill"
    r"|logs|mcp|migrate-installer|plugins?|purge|remote-control|respawn|rm|setup-token|stop|ultrareview"
    r"|update|upgrade"
)
_NOT_INTERACTIVE = re.compile(
    r"-[cd]*[phv][cd]*|--(?:print|help|version|bg|background|bg-[\w-]+|desktop|sdk-url|output-format|ripgrep"
    r"|chrome-native-host|claude-in-chrome-mcp)(?:=.*)?"
)
# Options that take no value, so that the next word can be a subcommand.
_SWITCHES = re.compile(r"--(?:(?:allow-)?dangerously-skip-permissions|verbose|bare|ide|(?:no-)?chrome)")
_PASTE_CHIP = re.compile(r"\[Pasted text #\d+(?: \+(\d{1,9}) lines?)?\]")
_LONGEST_PLAIN_PASTE = 800
_MOST_PLAIN_LINES = 3
_INPUT_MARGIN_COLUMNS = 4


class Claude(Harness):
    name = "claude"
    title = "Claude Code"
    executable = "claude"
    tested_version = "2.1.358"
    files = FILES
    compact_line = (
        "/compact Keep open tasks, team rules, recent decisions and the last request. "
        "Recall the rest with coral-agent history search WORDS"
    )
    clear_line = "/clear"
    cache_seconds = 300

    def recognises(self, name: str, argv: Sequence[str]) -> bool:
        words = [word for word in argv if word]
        if words and PurePath(words[0]).name in _RUNTIMES:
            script = next((index for index, word in enumerate(words) if index and word[0] != "-"), len(words))
            words = words[script:]
        elif words and words[0].startswith("claude "):  # a process that has renamed itself
            words = words[0].split() + words[1:]
        # The name is no help: a native install's is its version, and it runs its own ripgrep under it.
        if not words or not _PROGRAM.search(words[0]):
            return False
        options = words[1 : words.index("--")] if "--" in words else words[1:]
        first = next((word for word in options if not _SWITCHES.fullmatch(word)), "")
        return not _SUBCOMMANDS.fullmatch(first) and not any(map(_NOT_INTERACTIVE.fullmatch, options))

    def link(self, sightings: Sequence[Sighting], look: Look) -> list[Link]:
        return link_panes(sightings, look)

    def read_screen(self, screen: Screen) -> Reading:
        return read_screen(screen)

    def is_paste_chip(self, input_text: str, pasted: str) -> bool:
        chip = _PASTE_CHIP.fullmatch(" ".join(input_text.split()))
        return chip is not None and _collapses(pasted) and int(chip[1] or 0) == _line_breaks(pasted)

    def can_show(self, screen: Screen, text: str) -> bool:
        """A taller input scrolls, or pushes its own bottom rule off the screen."""
        room = min(max(3, screen.height // 2 - 5), screen.height // 2 - 3)
        if _collapses(text):
            return room >= 1
        return wrapped_rows(text, screen.width - _INPUT_MARGIN_COLUMNS) <= room

    def reported_status(self, process: Process) -> tuple[str | None, str | None]:
        pid_file = read_pid_file(process)
        return (pid_file.status, pid_file.waiting_for) if pid_file else (None, None)


def _line_breaks(text: str) -> int:
    return len(re.findall(r"\r\n|\r|\n", text))


def _collapses(pasted: str) -> bool:
    is_long = len(pasted.encode("utf-16-le", "replace")) > 2 * _LONGEST_PLAIN_PASTE
    return is_long or _line_breaks(pasted) >= _MOST_PLAIN_LINES


HARNESS = Claude()
