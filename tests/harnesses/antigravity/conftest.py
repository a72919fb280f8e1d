from pathlib import Path

import msgspec
import pytest

from harnesses.screen import Screen

FIXTURES = Path(__file__).parents[2] / "fixtures/antigravity"


@pytest.fixture
def screen():
    return lambda name: msgspec.json.decode((FIXTURES / f"screens/{name}.json").read_bytes(), type=Screen)


@pytest.fixture
def screen_of():
    def draw(*lines):
        where = {"width": 80, "height": 24, "cursor_x": 0, "cursor_y": 0, "cursor_visible": False}
        return Screen(harness="antigravity", ansi="\n".join(lines), **where)

    return draw


@pytest.fixture
def session_lines():
    return (FIXTURES / "transcripts/session.jsonl").read_bytes().splitlines(keepends=True)


@pytest.fixture
def subagent_lines():
    return (FIXTURES / "transcripts/subagent.jsonl").read_bytes().splitlines(keepends=True)
