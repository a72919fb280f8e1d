"""What an agent would keep in a mode that plans that in Python. Nothing is changed."""

import time
from pathlib import Path

from coral_tui.errors import CoralError
from coral_tui.reset.constructing import construct
from coral_tui.reset.modes.fresh import subject_of
from coral_tui.reset.target import Target
from coral_tui.supervisor.fleet import Preview, PreviewPart

PREVIEW_MODES = ("fresh",)


def preview(target: Target, mode: str, data_folder: Path) -> Preview:
    if target.is_tie:
        raise CoralError(f"{target.name}'s transcript is ambiguous, so there is nothing to build from")
    if target.is_fresh:
        raise CoralError(f"{target.name} has no conversation yet")
    built = construct(subject_of(target), data_folder, time.time())
    parts = tuple(PreviewPart(each.name, each.text, each.tokens, each.budget_tokens) for each in built.blocks)
    return Preview(mode, parts, built.text, built.tokens, target.context_tokens, built.estimated)
