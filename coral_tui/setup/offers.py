"""The harnesses on this machine, and what `setup` can add to each."""

import re
import shutil
from pathlib import Path

from msgspec import Struct

import harnesses
from coral_tui.bridge.site import site_for
from coral_tui.teams.instructions import INSTRUCTIONS
from harnesses.files import Environ
from harnesses.integration import Edit, Integration

_BEGIN, _END = "<!-- coral-tui: begin -->", "<!-- coral-tui: end -->"
_BLOCK = f"{_BEGIN}\n{INSTRUCTIONS}{_END}\n"


class Offer(Struct, frozen=True):
    """Edits that are accepted or declined together, with one question."""

    key: str
    question: str
    edits: list[Edit]


class Target(Struct, frozen=True):
    name: str
    title: str
    is_present: bool
    integration: Integration | None
    offers: list[Offer]  # the integration itself, then the optional ones


def targets(data_folder: Path, environ: Environ) -> list[Target]:
    return [_target(name, data_folder, environ) for name in harnesses.NAMES]


def _target(name: str, data_folder: Path, environ: Environ) -> Target:
    harness, integration = harnesses.harness(name), harnesses.integration_of(name)
    on_path = bool(shutil.which(harness.executable, path=environ.get("PATH")))
    if integration is None:
        return Target(name, harness.title, on_path, None, [])
    edits = integration.edits(site_for(data_folder, environ))
    instructions = instructions_edit(integration.instructions_file(environ))
    offers = [
        Offer("integration", f"Install the {harness.title} integration?", edits),
        Offer("instructions", f"Tell {harness.title} agents about coral-agent?", [instructions]),
    ]
    is_present = on_path or integration.config_folder(environ).is_dir()
    return Target(name, harness.title, is_present, integration, offers)


def instructions_edit(path: Path) -> Edit:
    return Edit(path, "tells agents how to use coral-agent", _with_block, _without_block)


def _with_block(text: str | None) -> str:
    if not text:
        return _BLOCK
    if parts := _around_block(text):
        return _BLOCK.join(parts)
    return text + ("\n" if text.endswith("\n") else "\n\n") + _BLOCK


def _without_block(text: str) -> str | None:
    if not (parts := _around_block(text)):
        return text
    before, after = parts
    # The blank line above goes too, unless it now parts the user's own paragraphs.
    if before.endswith("\n\n") and after[:1] in ("", "\n"):
        before = before[:-1]
    return before + after or None


def _around_block(text: str) -> tuple[str, str] | None:
    marks = list(re.finditer(rf"(?m)^[ \t]*({_BEGIN}|{_END})[ \t\r]*$\n?", text))
    if not marks:
        return None
    if [mark[1] for mark in marks] != [_BEGIN, _END]:
        raise ValueError(f"it should have one line {_BEGIN} and then one line {_END}, or neither")
    return text[: marks[0].start()], text[marks[1].end() :]
