"""The Pi adapter."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from harnesses.contract import Harness, Link, Look, Process, Reading, Setting, Sighting, wrapped_rows
from harnesses.events import Described
from harnesses.pi import clearing
from harnesses.pi.files import FILES, read_settings
from harnesses.pi.link import link
from harnesses.pi.screen import compaction_error, read_screen
from harnesses.pi.sessions import Folders
from harnesses.screen import Screen

_SCRIPT = re.compile(r"(?:^|/)pi$|/pi-coding-agent/dist/(?:\w+/)?cli\.js$")
_ONE_SHOT_FLAGS = {"-p", "--print", "--mode", "--export", "--list-models", "-h", "--help", "-v", "--version"}
_SUBCOMMANDS = {"install", "remove", "uninstall", "update", "list", "config"}
_MAX_SHOWN_LINES = 10
_MAX_SHOWN_CHARACTERS = 1000


class Pi(Harness):
    name = "pi"
    title = "Pi"
    executable = "pi"
    tested_version = "1.11.0"
    files = FILES
    compact_line = "/compact"
    clear_line = "/new"
    cache_seconds = 300

    def __init__(self) -> None:
        self._folders = Folders()

    def recognises(self, name: str, argv: Sequence[str]) -> bool:
        # Pi overwrites its command line with "pi". Linux then renames the process; macOS still says "node".
        words = [word.strip() for word in argv if word.strip()] or [name]
        if PurePath(words[0]).name in ("node", "bun"):
            words = words[1:]
        if not words or not _SCRIPT.search(words[0]):
            return False
        return _ONE_SHOT_FLAGS.isdisjoint(words) and _SUBCOMMANDS.isdisjoint(words[1:2])

    def link(self, sightings: Sequence[Sighting], look: Look) -> list[Link]:
        return link(sightings, look, self._folders)

    def read_screen(self, screen: Screen) -> Reading:
        return read_screen(screen)

    def is_paste_chip(self, input_text: str, pasted: str) -> bool:
        text = re.sub(r"\r\n?", "\n", pasted).replace("\t", "    ")
        lines, characters = text.count("\n") + 1, len(text.encode("utf-16-le", "surrogatepass")) // 2
        if lines <= _MAX_SHOWN_LINES and characters <= _MAX_SHOWN_CHARACTERS:
            return False
        size = rf"\+{lines}\s*lines" if lines > _MAX_SHOWN_LINES else rf"{characters}\s*chars"
        return re.fullmatch(rf"\[paste\s*#\d+\s+{size}\]", input_text) is not None

    def can_show(self, screen: Screen, text: str) -> bool:
        """The editor scrolls past three tenths of the pane, or five rows."""
        if text.count("\n") >= _MAX_SHOWN_LINES or len(text) > _MAX_SHOWN_CHARACTERS:
            return True
        return wrapped_rows(text, screen.width - 2 * screen.input_padding - 2) <= max(
            5, screen.height * 3 // 10
        )

    def shows_new_session(self, screen: Screen) -> bool:
        return clearing.shows_new_session(screen)

    def restoring_lines(self, facts: Described) -> dict[Setting, str]:
        return clearing.restoring_lines(facts)

    def shows_setting(self, screen: Screen, setting: Setting, facts: Described) -> bool:
        return clearing.shows_setting(screen, setting, facts)

    def input_padding(self, process: Process) -> int:
        return read_settings(process.environ, process.cwd).editor_padding_x or 0

    def compaction_error(self, screen: Screen) -> str | None:
        return compaction_error(screen)


HARNESS = Pi()
