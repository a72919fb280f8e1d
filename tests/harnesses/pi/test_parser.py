import json

import pytest

from harnesses import events as ev
from harnesses.conversation import Follower
from harnesses.pi.files import FILES
from harnesses.reader import read_records
from tests.harnesses.pi.sessions import SessionFile, events, follow
from tests.harnesses.recordings import FIXTURES

RECORDED = FIXTURES / "pi/transcripts"
TRUTH = json.loads((RECORDED / "truth.json").read_text())["files"]
CALL = {"type": "toolCall", "id": "c1", "name": "bash", "arguments": {"command": "make"}}


@pytest.fixture
def session(tmp_path):
    return SessionFile(tmp_path)


@pytest.mark.parametrize("name", TRUTH)
def test_totals_equal_the_truth(name):
    conversation, truth = follow(RECORDED / f"{name}.jsonl"), TRUTH[name]
    totals = conversation.totals
    assert truth["transcript_totals"] == {
        "input": totals.input,
        "output": totals.output,
        "cacheRead": totals.cache_read,
        "cacheWrite": totals.cache_write,
    }
    assert len(conversation.requests) == truth["requests"] - truth["failed_requests"]
    dollars = sum(request.billed.reported_usd or 0 for request in conversation.requests.values())
    assert dollars == pytest.approx(truth["transcript_cost"], abs=1e-6)
    assert not conversation.turn_open


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("basic_tools", 52_040),
        ("branched", 12_040),
        ("cache_warm", 600_040),
        ("compacted_last", None),
        ("compacted_then_turn", 25_040),
        ("errors_and_abort", 31_040),
    ],
)
def test_context_size(name, tokens):
    assert follow(RECORDED / f"{name}.jsonl").context_tokens == tokens


def test_facts_and_purposes():
    facts = follow(RECORDED / "basic_tools.jsonl").facts
    assert facts == ev.Described("/home/dev/project", None, "demo", "standin", "demo-large", "medium")
    assert events(RECORDED / "cache_warm.jsonl", ev.Billed)[-1].purpose == "cache_refresh"
    summary_call = events(RECORDED / "compacted_last.jsonl", ev.Billed)[-1]
    assert (summary_call.purpose, summary_call.model) == ("compaction", "demo-large")
    assert events(RECORDED / "compacted_last.jsonl", ev.Compacted) == [ev.Compacted(False, "77f47cc2")]
    assert events(RECORDED / "compacted_last.jsonl", ev.Said)[-1].role == "summary"
    assert ev.Said("notice", "CARRIED OVER") in events(RECORDED / "seeded_by_extension.jsonl", ev.Said)


def test_a_price_of_zero_is_unknown():
    assert [billed.reported_usd for billed in events(RECORDED / "openai_unpriced.jsonl", ev.Billed)] == [None]


def test_one_hour_writes_are_kept_apart(session):
    session.reply(cacheWrite=1_000_000, cacheWrite1h=400_000).reply(cacheWrite=70).reply(cacheRead=70)
    assert [(billed.usage, billed.cache_seconds) for billed in events(session.path, ev.Billed)] == [
        (ev.Usage(cache_write_5m=600_000, cache_write_1h=400_000), 3600),
        (ev.Usage(cache_write_5m=70), 300),
        (ev.Usage(cache_read=70), None),
    ]


def test_a_clone_repeats_request_ids_and_a_stranger_does_not(session, tmp_path):
    clone, stranger = SessionFile(tmp_path), SessionFile(tmp_path)
    copied = session.reply(input=5).path.read_text().partition("\n")[2]
    clone.path.write_text(clone.path.read_text() + copied)
    stranger.path.write_text(stranger.path.read_text() + copied.replace("00.000Z", "00.001Z"))
    assert follow(clone.path).requests.keys() == follow(session.path).requests.keys()
    assert follow(stranger.path).requests.keys().isdisjoint(follow(session.path).requests)


def test_a_tools_own_model_calls_are_billed_outside_the_context(session):
    session.reply([CALL], "toolUse", input=50_000).message("toolResult", "ok", usage={"input": 300_000})
    conversation = follow(session.path)
    assert (conversation.totals.input, conversation.context_tokens) == (350_000, 50_000)


def test_an_error_keeps_the_size_and_adds_no_request(session):
    session.turn("go", tokens=300_000).message("user", "again").reply([], "error", "500 oops", input=0)
    conversation = follow(session.path)
    assert (conversation.context_tokens, len(conversation.requests)) == (300_010, 1)
    assert (conversation.turn_open, conversation.limit) == (False, None)


def test_a_retry_reopens_the_turn_and_its_success_lifts_the_limit(session):
    session.message("user", "go").reply([], "error", "You have hit your usage limit. Try again in ~42 min.")
    stopped = follow(session.path)
    assert (stopped.turn_open, stopped.limit.resets_at) == (False, stopped.limited_at + 42 * 60)
    assert follow(session.add("context_edit", targetId=session.last_id).path).turn_open
    done = follow(session.reply(input=1).path)
    assert (done.turn_open, done.limit) == (False, None)


def test_a_call_without_a_result_keeps_the_turn_open(session):
    assert follow(session.message("user", "go").reply([CALL], "toolUse", input=1).path).turn_open


def test_an_aborted_call_never_ran(session):
    session.message("user", "go").reply([CALL], "aborted", input=1)
    assert events(session.path, ev.ToolCalled | ev.TurnEnded) == [ev.TurnEnded("interrupted")]


def test_a_command_or_a_compaction_leaves_no_turn_open(session):
    session.message("user", "go").message("bashExecution", command="ls", output="a.py")
    assert not follow(session.path).turn_open
    assert events(session.path, ev.Said)[1:] == [
        ev.Said("user", "!ls", shell="command"),
        ev.Said("notice", "a.py", shell="output"),
    ]
    assert not follow(session.message("user", "go").add("compaction", summary="So far").path).turn_open


def test_a_command_hidden_from_the_agent_stays_hidden(session):
    session.message("bashExecution", command="cat .env", output="KEY=1", excludeFromContext=True)
    assert events(session.path, ev.Said) == []


def test_thinking_calls_and_results(session):
    edit = CALL | {"id": "c2", "name": "edit", "arguments": {"path": "a.py"}}
    session.reply([{"type": "thinking", "thinking": "Hmm"}, CALL, edit], "toolUse")
    result = [{"type": "text", "text": "x" * 100_000}, {"type": "image", "data": "AAAA"}]
    session.message("toolResult", result, toolCallId="c1", isError=True)
    assert events(session.path, ev.Thought | ev.ToolCalled | ev.ToolReturned) == [
        ev.Thought("Hmm"),
        ev.ToolCalled("c1", "bash", {"command": "make"}, "shell", command="make"),
        ev.ToolCalled("c2", "edit", {"path": "a.py"}, "write", paths=("a.py",)),
        ev.ToolReturned("c1", "x" * 100_000, failed=True, has_image=True),
    ]


def test_the_size_follows_the_live_branch(session):
    fork = session.turn("one", tokens=1000).add("a_type_of_the_future").last_id
    session.turn("two", tokens=90_000).add("branch_summary", parentId=fork, summary="Tried two")
    assert follow(session.path).context_tokens == 1010
    assert follow(session.add("label", parentId=None).path).context_tokens is None


def test_the_first_format_gets_ids(session):
    with session.path.open("a") as file:
        file.write('{"type":"message","message":{"role":"user","content":"go"}}\n')
        file.write('{"type":"compaction","summary":"So far","firstKeptEntryIndex":1}\n')
    header, prompt, compaction = read_records(session.path, FILES.parser())
    assert (prompt.parent_id, compaction.parent_id) == (header.id, prompt.id)
    assert events(session.path, ev.Compacted)[0].first_kept_id == prompt.id


def test_a_line_cut_inside_a_character_waits(session):
    line = '{"type":"message","id":"a","message":{"role":"user","content":"né"}}\n'.encode()
    start, follower = session.path.read_bytes(), Follower(FILES, session.path)
    for content, texts in ((line[:-5], []), (line, ["né"])):
        session.path.write_bytes(start + content)
        follower.refresh()
        assert [said.text for said in follower.conversation.recent] == texts
    assert follower.cursor.unreadable_lines == 0


def test_half_an_emoji_is_replaced(session):
    session.message("user", "cut \ud83d\u2028here")
    assert events(session.path, ev.Said) == [ev.Said("user", "cut \ufffd\u2028here")]


def test_a_huge_line_loses_nothing(session):
    session.turn("go").message("toolResult", "x" * 50_000_000).reply(input=7)
    assert follow(session.path).totals.input == 507


def test_deep_nesting_is_a_value_error():
    with pytest.raises(ValueError, match="not a Pi entry"):
        FILES.parser().parse(b'{"type":"custom","data":' + b"[" * 1_000_000)
