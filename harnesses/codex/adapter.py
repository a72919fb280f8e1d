"""Codex CLI in a pane."""

from collections.abc import Sequence
from pathlib import PurePath

from harnesses.codex import clearing, linking
from harnesses.codex.command_line import parse_command_line
from harnesses.codex.files import FILES
from harnesses.codex.screen import read_screen
from harnesses.contract import Harness, Link, Look, Reading, Setting, Sighting, wrapped_rows
from harnesses.events import Described
from harnesses.screen import Screen

_LONGEST_PLAIN_PASTE = 1000
_INPUT_MARGIN_COLUMNS = 4


class Codex(Harness):
    name = "codex"
    title = "Codex"
    executable = "codex"
    tested_version = "0.177.4"
    files = FILES
    compact_line = "/compact"  # with anything after it, it is an ordinary message
    clear_line = "/clear"  # /new opens a dialog in a git repository
    cache_seconds = 1800

    def recognises(self, name: str, argv: Sequence[str]) -> bool:
        # Release archives name the program after its platform; helpers run it under other names.
        program = PurePath(argv[0]).name if argv else ""
        is_native = program == "codex" or program.startswith(("codex-x86_64-", "codex-aarch64-"))
        return is_native and parse_command_line(argv).is_interactive

    def link(self, sightings: Sequence[Sighting], look: Look) -> list[Link]:
        return linking.link(sightings, look)

    def read_screen(self, screen: Screen) -> Reading:
        return read_screen(screen)

    def is_paste_chip(self, input_text: str, pasted: str) -> bool:
        characters = len(pasted.replace("\r\n", "\n"))
        return "".join(input_text.split()) == f"[PastedContent{characters}chars]"

    def work_on_screen(self, screen: Screen) -> str | None:
        return clearing.running_terminals(screen)

    def restoring_lines(self, facts: Described) -> dict[Setting, str]:
        return clearing.restoring_lines(facts)

    def shows_setting(self, screen: Screen, setting: Setting, facts: Described) -> bool:
        return clearing.shows_model(screen, facts)

    def can_show(self, screen: Screen, text: str) -> bool:
        """The composer grows only so far, and then scrolls."""
        rows = (
            1
            if len(text) > _LONGEST_PLAIN_PASTE
            else wrapped_rows(text, screen.width - _INPUT_MARGIN_COLUMNS)
        )
        return rows <= max(1, screen.height // 4)


HARNESS = Codex()
