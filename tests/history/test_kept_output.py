"""Output beyond what the model saw, and commands that the person typed."""

import os

import msgspec
import pytest

from coral_tui.history.entries import Extractor
from harnesses import kept_output, transcript_files
from harnesses.reader import read_records
from tests.history.sessions import Codex, Pi


@pytest.fixture
def spill(home):
    path = home / "tool-results" / "call.txt"
    path.parent.mkdir()
    path.write_text("start\nheron in the middle\nend")
    return path


def claude_spills(claude, path, command="make"):
    claude.call("call", command)
    block = {"type": "tool_result", "tool_use_id": "call", "content": "start"}
    claude.message("user", [block], toolUseResult={"persistedOutputPath": str(path)})


def command_ends(codex, command, output, **item):
    item |= {"type": "CommandExecution", "id": "exec-1", "command": command, "aggregated_output": output}
    codex.row("event_msg", type="item_completed", item=item)


@pytest.mark.parametrize(("command", "is_found"), [("make", True), ("cat .env", False)])
def test_a_recorded_spill_is_part_of_the_result(claude, shell, spill, command, is_found):
    claude_spills(claude, spill, command)
    assert bool(shell.hits("heron")) == is_found


@pytest.mark.parametrize(("call_id", "is_found"), [("call", True), ("another", False)])
def test_a_path_in_the_text_counts_only_if_it_bears_the_calls_id(claude, shell, spill, call_id, is_found):
    claude.tool(call_id, "Grep", {"pattern": "a"})
    claude.result(call_id, f"<persisted-output>\nOutput too large (1MB). Full output saved to: {spill}\n")
    assert bool(shell.hits("heron")) == is_found


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("call.txt"), str])
def test_a_spill_that_is_no_plain_file_costs_only_itself(claude, shell, spill, make):
    make(spill.with_name("other.txt"))
    claude_spills(claude, spill.with_name("other.txt"))
    assert [hit["excerpt"] for hit in shell.hits("start")] == ["start"]


def test_a_huge_spill_keeps_both_ends(claude, shell, spill, monkeypatch):
    monkeypatch.setattr(kept_output, "MAX_SPILL_BYTES", 16)
    claude_spills(claude, spill)
    assert shell.hits("end")[0]["excerpt"].endswith("start [21 bytes left out] end")


def test_codex_output_is_added_only_where_the_model_missed_some(home, shell):
    codex = shell.enter(Codex(home))
    for call_id, shown in (("heron", "heron flew"), ("egret", "egret")):
        codex.call(call_id, "make")
        command_ends(codex, "make", f"{call_id} flew\n")
        codex.result(call_id, shown)
    command_ends(codex, "serve", "ibis flew")
    command_ends(codex, "cat .env", "zebra flew")
    assert set(shell.standings("flew")) == {
        "heron flew",
        "egret [full output] egret flew",
        "[full output] ibis flew",
    }


def test_waiting_output_is_not_in_the_saved_state(home):
    codex, extractor = Codex(home), Extractor()
    codex.call("call", "make")
    command_ends(codex, "make", "zebra")
    for record in read_records(codex.path, transcript_files("codex").parser()):
        extractor.drafts(record)
    saved = msgspec.msgpack.encode(extractor)
    assert b"zebra" not in saved
    assert msgspec.msgpack.decode(saved, type=Extractor) == extractor


def test_only_the_output_of_a_persons_sensitive_command_is_withheld(home, shell):
    pi = shell.enter(Pi(home))
    for command, output in (("cat .env", "zebra"), ("make", "heron: no .env")):
        message = {"role": "bashExecution", "command": command, "output": output}
        pi.chained("id", "parentId", type="message", message=message)
    assert not shell.hits("zebra")
    assert shell.hits("heron")
