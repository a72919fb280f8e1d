import json
import os

import pytest
from msgspec import structs

from harnesses.codex.adapter import HARNESS
from harnesses.contract import Process, Sighting
from tests.harnesses.codex.builders import (
    BANNER,
    exchange,
    follow,
    recorded_screen,
    said,
    screen,
    thread_id,
    write_rollout,
)

PARSER = ("Mend the tokenizer", "The tokenizer is mended.")
DOCS = ("Write the changelog", "The changelog is written.")
BLANK = screen(*BANNER)
TOOL_OUTPUT = screen("  line 1 of a long log", "  line 2 of a long log")
STARTED_AT = 1_800_000_100


def showing(messages, **options):
    return screen(*BANNER, *exchange(*messages), **options)


class World:
    """A CODEX_HOME. Threads are numbered by the second they were made in, and panes start at second 100."""

    def __init__(self, folder):
        self.home, self.project, self.looked_at = folder / "codex", folder / "project", set()
        (self.home / "thread-writer-locks").mkdir(parents=True)

    def lock(self, number):
        return self.home / "thread-writer-locks" / f"{thread_id(number)}.lock"

    def thread(self, number, messages=None, *, name=None, loaded=True, **meta):
        if loaded:
            self.lock(number).touch()
        if name:
            with (self.home / "session_index.jsonl").open("a") as index:
                print(json.dumps({"id": thread_id(number), "thread_name": name}), file=index)
        if messages is None:
            return None
        lines = map(said, ("UserMessage", "AgentMessage"), messages)
        path = write_rollout(self.home, thread_id(number), *lines, **{"cwd": str(self.project)} | meta)
        os.utime(path, (STARTED_AT - 100 + number,) * 2)
        return path

    def pane(self, shown, *args, holds=(), previous=None):
        environ, files = {"CODEX_HOME": str(self.home)}, [self.lock(number) for number in holds]
        process = Process(1, STARTED_AT, "codex", ("codex", *args), self.project, environ, lambda: files)
        return Sighting(process, shown, previous)

    def look(self, transcript):
        self.looked_at.add(transcript.session_id)
        return follow(transcript.path)

    def link(self, *panes):
        self.links = HARNESS.link(panes, self.look)
        return [
            int(each.transcript.session_id[-12:], 16) if each.transcript else each.certainty
            for each in self.links
        ]


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


def test_an_embedded_process_is_linked_by_its_lock_and_not_a_subagents(world):
    world.thread(101, PARSER)
    world.thread(102, PARSER)
    world.thread(103, DOCS, parent_thread_id=thread_id(101))
    world.thread(104)
    assert world.link(world.pane(TOOL_OUTPUT, holds=[101, 103]), world.pane(BLANK, holds=[104])) == [
        101,
        "fresh",
    ]
    assert world.links[0].certainty == "exact"


def test_an_id_in_the_title_or_footer_is_exact(world):
    world.thread(101, PARSER)
    world.thread(102, PARSER)
    panes = [
        showing(PARSER, title=f"⠋ {thread_id(101)[:29]}... | Ready"),
        showing(PARSER, status=thread_id(102)),
        showing(PARSER, status=thread_id(103)),
    ]
    assert world.link(*map(world.pane, panes)) == [101, 102, "fresh"]


def test_an_id_is_found_beside_the_activity_sign(world):
    world.thread(101, PARSER)
    world.thread(102, PARSER)
    pane = showing(PARSER, title=f"project ⠋ {thread_id(101)[:29]}...")
    assert world.link(world.pane(pane)) == [101]


def test_panes_are_told_apart_by_name_or_by_chat(world):
    world.thread(101, PARSER, name="Tokenizer")
    world.thread(102, DOCS, name="Changelog")
    assert world.link(world.pane(showing(DOCS)), world.pane(showing(PARSER))) == [102, 101]
    assert world.link(world.pane(structs.replace(TOOL_OUTPUT, title="⠋ Changelog | project"))) == [102]


def test_a_pane_with_no_evidence_gets_what_the_others_leave(world):
    world.thread(101, PARSER)
    world.thread(102, DOCS)
    assert world.link(world.pane(TOOL_OUTPUT)) == ["tie"]
    assert world.link(world.pane(TOOL_OUTPUT), world.pane(showing(DOCS))) == [101, 102]


def test_bindings_hold_when_files_are_touched(world):
    paths = [world.thread(101, PARSER), world.thread(102, DOCS)]
    world.link(world.pane(showing(PARSER)), world.pane(showing(DOCS)))
    for path in paths:
        os.utime(path, (STARTED_AT + 999,) * 2)
        assert world.link(*(world.pane(TOOL_OUTPUT, previous=link) for link in world.links)) == [101, 102]


def test_threads_that_look_the_same_are_a_tie_unless_one_was_resumed(world):
    world.thread(1, PARSER, name="Same")
    world.thread(2, PARSER, name="Same")
    shown = showing(PARSER, title="Same | project")
    assert world.link(world.pane(shown), world.pane(shown)) == ["tie", "tie"]
    assert world.link(world.pane(shown, "resume", thread_id(1)), world.pane(shown)) == [1, 2]


@pytest.mark.parametrize("holds", [(), (101, 102)], ids=["daemon", "embedded"])
def test_a_cleared_pane_leaves_its_old_thread(world, holds):
    world.thread(101, PARSER, name="Tokenizer")
    assert world.link(world.pane(showing(PARSER))) == [101]
    old = world.links[0]
    world.thread(102)
    assert world.link(world.pane(BLANK, "resume", thread_id(101), holds=holds, previous=old)) == ["fresh"]
    fresh = world.links[0]
    dialog = recorded_screen("dialog_trust_80")
    assert world.link(world.pane(dialog, holds=holds, previous=fresh)) == ["fresh"]
    assert world.link(world.pane(showing(DOCS), holds=holds, previous=fresh)) == ["fresh"]
    # The blank screen can come and go unseen.
    assert world.link(world.pane(dialog, holds=holds, previous=old)) == ["tie"]
    world.thread(102, DOCS)
    assert world.link(world.pane(showing(DOCS), holds=holds, previous=old)) == [102]
    assert world.link(world.pane(TOOL_OUTPUT, holds=holds, previous=old)) == ["tie"]


def test_a_cleared_pane_that_says_something_short_leaves_its_old_thread(world):
    world.thread(101, PARSER)
    world.thread(102, ("hi", "ok"))
    assert world.link(world.pane(showing(("hi", "ok")))) == [102]


def test_a_blank_screen_with_a_name_is_that_thread(world):
    world.thread(101, PARSER, name="Work")
    blank = screen(*BANNER, title="Work | project")
    assert world.link(world.pane(blank)) == [101]
    world.thread(102, (), name="Work")
    assert world.link(world.pane(blank, previous=world.links[0])) == [102]


def test_a_new_pane_takes_no_other_thread(world):
    world.thread(101, PARSER)
    assert world.link(world.pane(BLANK), world.pane(showing(PARSER))) == ["fresh", 101]
    assert world.link(world.pane(recorded_screen("dialog_login_80"))) == ["tie"]
    assert world.link(world.pane(TOOL_OUTPUT), world.pane(showing(PARSER))) == ["tie", 101]
    assert world.link(world.pane(showing(PARSER), "--remote", "ws://host")) == ["tie"]


def test_a_fork_is_not_taken_for_its_parent(world):
    world.thread(101, PARSER)
    world.thread(102, (), forked_from_id=thread_id(101))
    fork = screen(*BANNER, "• Thread forked from Work", *exchange(*PARSER))
    assert world.link(world.pane(fork)) == [102]
    assert world.link(world.pane(showing(PARSER))) == [101]


@pytest.mark.parametrize("loaded", [True, False], ids=["with locks", "without locks"])
def test_old_threads_and_other_folders_are_never_parsed(world, loaded):
    for number in range(50):
        world.thread(number, PARSER, loaded=False)
    world.thread(101, PARSER, loaded=loaded)
    world.thread(102, PARSER, loaded=loaded, cwd="/elsewhere")
    assert world.link(world.pane(showing(PARSER))) == [101]
    assert world.looked_at == {thread_id(101)}
