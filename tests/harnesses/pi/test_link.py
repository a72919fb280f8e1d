import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from harnesses.contract import Process, Sighting
from harnesses.pi.adapter import Pi
from harnesses.pi.files import session_folder
from harnesses.screen import Screen
from tests.harnesses.pi.sessions import SessionFile, follow
from tests.harnesses.recordings import FIXTURES

STARTED_AT = 1_000_000
ONE_TURN = "↑500 ↓10 0.3%/200k"
NOTHING = "0.0%/200k"
LONG_AGO = STARTED_AT - 1000


class Desk:
    """Panes in one folder. `link` gives each one's file, or else its certainty."""

    def __init__(self, home):
        self.environ, self.harness = {"HOME": str(home)}, Pi()
        self.previous, self.read = {}, set()

    def session(self, cwd="/project", **options):
        return SessionFile(session_folder(self.environ, Path(cwd)), cwd, **options)

    def look(self, transcript):
        self.read.add(transcript.path)
        return follow(transcript.path)

    def link(self, *screens):
        process = Process(1, STARTED_AT, "pi", ("pi",), Path("/project"), self.environ)
        sightings = [Sighting(process, one, self.previous.get(index)) for index, one in enumerate(screens)]
        self.previous = dict(enumerate(self.harness.link(sightings, self.look)))
        return [
            link.transcript.path if link.transcript else link.certainty for link in self.previous.values()
        ]


def pane(numbers, *chat, place="/project"):
    lines = [*chat, "", "─" * 60, "", "─" * 60, *([place, numbers] if numbers else [])]
    cursor = {"cursor_x": 0, "cursor_y": len(chat) + 2, "cursor_visible": False}
    return Screen(harness="pi", width=60, height=30, ansi="\n".join(lines), **cursor)


@pytest.fixture
def desk(home):
    return Desk(home)


def test_recorded_footers_pick_their_own_files(desk):
    recorded = FIXTURES / "pi/transcripts"
    folder = desk.session().path.parent
    truth = json.loads((recorded / "truth.json").read_text())["files"]
    for name in truth:
        text = (recorded / f"{name}.jsonl").read_text().replace("/home/dev/project", "/project")
        (folder / f"{name}.jsonl").write_text(text)
    footers = {name: facts["footer"] for name, facts in truth.items() if "footer" in facts}
    assert desk.link(*map(pane, footers.values())) == [folder / f"{name}.jsonl" for name in footers]


def test_bindings_hold_when_files_are_touched(desk):
    large, small = desk.session().turn("a", tokens=400_000), desk.session().turn("b", tokens=20_000)
    for step, touched in enumerate((large, small, large), 1):
        touched.written_at(STARTED_AT + step)
        assert desk.link(pane("↑400k ↓10 $1"), pane("↑20k ↓10 $1")) == [large.path, small.path]


def test_equal_totals_are_told_apart_by_the_chat_and_then_held(desk):
    first, second = desk.session().turn("fix the parser"), desk.session().turn("write the manual")
    assert desk.link(pane(ONE_TURN, " write the manual"), pane(ONE_TURN)) == [second.path, first.path]
    assert desk.link(pane(ONE_TURN), pane(ONE_TURN)) == [second.path, first.path]


def test_equal_totals_are_told_apart_by_name(desk):
    named, plain = desk.session().turn("go").add("session_info", name="docs"), desk.session().turn("go")
    assert desk.link(pane(ONE_TURN), pane(ONE_TURN, place="/project (main) • docs")) == [
        plain.path,
        named.path,
    ]


def test_twins_are_a_tie(desk):
    for _ in range(2):
        desk.session().turn("fix the parser")
    assert desk.link(*[pane(ONE_TURN, " fix the parser")] * 2) == ["tie", "tie"]


def test_two_panes_on_one_file_are_a_tie(desk):
    desk.session().turn("go")
    assert desk.link(pane(ONE_TURN), pane(ONE_TURN)) == ["tie", "tie"]


@pytest.mark.parametrize("numbers", [NOTHING, None])
def test_a_cleared_pane_is_fresh_until_its_new_file_appears(desk, numbers):
    old = desk.session().turn("fix the parser", "The parser is fixed.")
    assert desk.link(pane(ONE_TURN)) == [old.path]
    chat = [" The parser is fixed.", " ✓ New session started"]
    assert desk.link(pane(numbers, *chat)) == ["fresh"]
    new = desk.session().message("user", "write the manual")
    assert desk.link(pane(numbers, *chat)) == ["fresh"]
    assert desk.link(pane(numbers, *chat, " write the manual")) == [new.path]


def test_a_clone_is_followed_and_is_otherwise_a_doubt(desk):
    parent = desk.session().turn("go")
    assert desk.link(pane(ONE_TURN)) == [parent.path]
    clone = desk.session(begun="2026-02-02", parentSession=str(parent.path)).turn("go")
    assert desk.link(pane(ONE_TURN)) == ["tie"]
    assert desk.link(pane(ONE_TURN, " Cloned to new session")) == [clone.path]
    assert desk.link(pane(ONE_TURN)) == [clone.path]


@pytest.mark.parametrize(
    "shown",
    [pane("↑90k ↓20 45.0%/200k"), pane("↑90k ↓20 R...", " task number 90"), pane(None, " finished task 90")],
    ids=["by size", "narrow", "no footer"],
)
def test_a_resumed_file_is_found_without_reading_the_others(desk, shown):
    old = {
        size: desk.session()
        .turn("x" * 70_000, tokens=0)
        .turn(f"task number {size}", f"finished task {size}", tokens=size * 1000)
        .written_at(LONG_AGO)
        for size in range(10, 100, 10)
    }
    desk.session().turn("the newest file")
    assert desk.link(shown) == [old[90].path]
    assert desk.read <= {old[90].path}


def test_a_session_resumed_from_another_project(desk):
    other = desk.session("/elsewhere").turn("go").written_at(LONG_AGO)
    assert desk.link(pane(ONE_TURN, place="/elsewhere (main)")) == [other.path]


def test_a_shared_folder_offers_only_this_projects_sessions(desk):
    desk.environ["PI_CODING_AGENT_SESSION_DIR"] = "~/flat"
    ours, _ = desk.session().turn("go"), desk.session("/elsewhere").turn("go")
    assert desk.link(pane(ONE_TURN)) == [ours.path]


def test_a_binding_outlasts_a_hidden_footer(desk):
    ours, _ = desk.session().turn("go"), desk.session().turn("go", tokens=7)
    assert desk.link(pane(None)) == ["tie"]
    assert desk.link(pane(ONE_TURN)) == [ours.path]
    assert desk.link(pane(None)) == [ours.path]


def test_a_pane_without_evidence_cannot_take_anothers_file(desk):
    only = desk.session().turn("go")
    assert desk.link(pane(ONE_TURN), pane(None)) == [only.path, "fresh"]


def test_the_file_may_be_a_moment_ahead_of_the_screen(desk):
    ours = desk.session().turn("go")
    ours.add("usage", timestamp=datetime.now(UTC).isoformat(), usage={"input": 99})
    assert desk.link(pane(ONE_TURN)) == [ours.path]


def test_the_only_file_is_refused_if_its_totals_differ(desk):
    desk.session().turn("go", tokens=400_000)
    assert desk.link(pane(ONE_TURN)) == ["tie"]
