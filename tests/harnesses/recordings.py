"""The recorded screens and transcripts under tests/fixtures."""

import json
from functools import cache
from pathlib import Path

import msgspec

from harnesses import NAMES
from harnesses.screen import Screen

FIXTURES = Path(__file__).parent.parent / "fixtures"


class Recording(msgspec.Struct):
    """A screen, with the labels that it was given when it was recorded."""

    name: str
    screen: Screen
    state: str
    safe_to_type: bool


@cache
def screens(harness):
    recordings = []
    for path in sorted(FIXTURES.glob(f"{harness}/screens/*.json")):
        saved = json.loads(path.read_bytes())
        recordings.append(
            Recording(path.stem, msgspec.convert(saved, Screen), saved["state"], saved["safe_to_type"])
        )
    return recordings


def screen(harness, name, **changes):
    (recording,) = (recording for recording in screens(harness) if recording.name == name)
    return msgspec.structs.replace(recording.screen, **changes)


def transcripts(harness):
    return sorted(FIXTURES.glob(f"{harness}/transcripts/**/*.jsonl*"))


def recorded_harnesses():
    return [name for name in NAMES if screens(name)]
