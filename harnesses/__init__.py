"""Adapters for coding-agent CLIs. An adapter describes; it never acts."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from harnesses.contract import Harness
    from harnesses.files import TranscriptFiles
    from harnesses.integration import Integration

NAMES = ("claude", "codex", "pi", "antigravity")


def harness(name: str) -> Harness:
    return cast("Harness", import_module(f"harnesses.{name}.adapter").HARNESS)


def transcript_files(name: str) -> TranscriptFiles:
    """The on-disk half of a harness alone, which loads much faster than the whole adapter."""
    return cast("TranscriptFiles", import_module(f"harnesses.{name}.files").FILES)


def integration_of(name: str) -> Integration | None:
    """None for a harness whose folder has no `integration` module."""
    from importlib.util import find_spec

    module = f"harnesses.{name}.integration"
    return cast("Integration", import_module(module).INTEGRATION) if find_spec(module) else None
