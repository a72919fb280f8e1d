import contextlib
import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harnesses import events as ev
from harnesses.codex.files import FILES
from harnesses.conversation import Follower
from tests.harnesses.codex.builders import (
    FIXTURES,
    events_of,
    follow,
    line,
    recorded_lines,
    said,
    thread_id,
    write_rollout,
)

RECORDINGS = sorted(path.stem for path in (FIXTURES / "transcripts").glob("*.jsonl"))
EVERY_LINE = [row for name in RECORDINGS for row in recorded_lines(name)]


def recorded(name):
    return follow(FIXTURES / "transcripts" / f"{name}.jsonl")


def count(last, total):
    def tokens(number):
        return {"input_tokens": number - 10, "output_tokens": 10, "total_tokens": number}

    return line(
        "event_msg/token_count", info={"last_token_usage": tokens(last), "total_token_usage": tokens(total)}
    )


def script(source, *printed):
    output = [{"type": "input_text", "text": text} for text in printed]
    return [
        line("response_item/custom_tool_call", call_id="c", name="exec", input=source),
        line("response_item/custom_tool_call_output", call_id="c", output=output),
    ]


def function(name, output, **arguments):
    return [
        line("response_item/function_call", call_id="c", name=name, arguments=json.dumps(arguments)),
        line("response_item/function_call_output", call_id="c", output=output),
    ]


@pytest.mark.parametrize("name", RECORDINGS)
def test_totals_equal_what_the_server_billed(name):
    truth = json.loads((FIXTURES / "transcripts" / f"{name}.truth.json").read_text())
    conversation, served = recorded(name), truth["totals"]
    assert list(conversation.requests) == [request["response_id"] for request in truth["served"]]
    assert len(events_of(recorded_lines(name), ev.Billed)) <= truth["requests"] + len(
        conversation.compactions
    )
    assert conversation.totals.prompt == served["input_tokens"]
    assert conversation.totals.cache_read == served["cached_input_tokens"]
    assert conversation.totals.cache_write == served["cache_write_input_tokens"]
    assert conversation.totals.output == served["output_tokens"]


@pytest.mark.parametrize("name", RECORDINGS)
def test_calls_pair_with_results_and_nothing_is_left_open(name):
    events, conversation = events_of(recorded_lines(name)), recorded(name)
    calls = [event.call_id for event in events if isinstance(event, ev.ToolCalled)]
    assert calls == [event.call_id for event in events if isinstance(event, ev.ToolReturned)]
    assert (conversation.turn_open, conversation.tasks, conversation.compaction_failure) == (False, {}, None)


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_parser_saved_after_any_line_carries_on_the_same(name):
    parser, events = FILES.parser(), []
    for row in recorded_lines(name):
        events += record.events if (record := parser.parse(row)) else []
        parser = msgspec.json.decode(msgspec.json.encode(parser), type=type(parser))
    assert events == events_of(recorded_lines(name))


def test_each_message_comes_once_and_injected_context_not_at_all():
    messages = events_of(recorded_lines("basic"), ev.Said | ev.Thought)
    assert messages == [
        ev.Said("user", "What is in this project?"),
        ev.Thought("**Checking**"),
        ev.Said("assistant", "Let me look."),
        ev.Said("assistant", "The project has one README."),
    ]
    conversation = recorded("basic")
    assert (conversation.context_tokens, conversation.facts.window_tokens) == (240_500, 258_400)
    assert conversation.facts.model == "gpt-6.3-astra"


def test_a_summary_is_not_a_reply():
    roles = [event.role for event in events_of(recorded_lines("compact_auto"), ev.Said)]
    assert roles == ["user", "assistant", "summary", "user", "summary", "assistant"]


@pytest.mark.parametrize(
    ("name", "automatic", "billed"),
    [("compact_auto", [True, True], 2), ("compact_remote", [False], 1), ("token_budget_reset", [False], 0)],
)
def test_compactions_and_their_requests(name, automatic, billed):
    conversation = recorded(name)
    assert [compaction.automatic for compaction in conversation.compactions] == automatic
    assert [request.billed.purpose for request in conversation.requests.values()].count(
        "compaction"
    ) == billed


def test_the_size_after_a_compaction_is_an_estimate_and_never_the_old_one(tmp_path):
    conversation = follow(write_rollout(tmp_path, thread_id(1), *recorded_lines("compact_remote")[1:33]))
    assert (conversation.context_tokens, conversation.context_estimated) == (13_250, True)
    assert conversation.compactions[0].tokens_before == 230_200


def test_only_a_compaction_turn_can_be_a_failed_compaction():
    started, failed = (
        line("event_msg/task_started"),
        line("event_msg/task_complete", error={"message": "500"}),
    )
    assert events_of([started, failed])[1:] == [ev.CompactionFailed("500"), ev.TurnEnded("failed")]
    assert not events_of([started, said("UserMessage", "Go on"), failed], ev.CompactionFailed)


def test_a_usage_limit_keeps_the_size_and_adds_no_request():
    conversation = recorded("mixed")
    assert "hit your usage limit" in conversation.limit.message
    assert (conversation.context_tokens, len(conversation.requests)) == (12_050, 13)


def test_a_limit_resets_when_its_spent_window_does():
    windows = {
        "primary": {"used_percent": 100, "resets_at": 50},
        "secondary": {"used_percent": 3, "resets_at": 90},
    }
    error = {"message": "No more", "codex_error_info": "usage_limit_exceeded"}
    lines = [line("event_msg/token_count", rate_limits=windows), line("event_msg/task_complete", error=error)]
    assert events_of(lines, ev.Limited) == [ev.Limited("No more", 50)]


def test_input_tokens_include_cache_reads_and_writes():
    usage = {"input_tokens": 278_000, "cached_input_tokens": 5000, "cache_write_input_tokens": 3000}
    (billed,) = events_of([line("token_usage_record", response_id="r", usage=usage)])
    assert billed.usage == ev.Usage(input=270_000, cache_read=5000, cache_write_5m=3000)


def test_a_repeated_running_total_is_one_request():
    billed = events_of([count(110, 110), count(110, 110), count(110, 220)], ev.Billed)
    assert [request.usage.prompt + request.usage.output for request in billed] == [110, 110]
    assert len({request.request_id for request in billed}) == 2


def test_usage_that_a_fork_replays_is_counted_once(tmp_path):
    parent = thread_id(1)
    paths = [
        write_rollout(tmp_path, parent, count(100, 100)),
        write_rollout(tmp_path, thread_id(2), count(100, 100), count(50, 150), forked_from_id=parent),
        write_rollout(tmp_path, thread_id(3), count(30, 30), forked_from_id=parent),
    ]
    usage = {key: request.billed.usage for path in paths for key, request in follow(path).requests.items()}
    assert sum(each.prompt + each.output for each in usage.values()) == 180


def test_equal_usage_in_unrelated_threads_is_counted_twice(tmp_path):
    one, two = (follow(write_rollout(tmp_path, thread_id(n), count(100, 100))) for n in (1, 2))
    assert one.requests.keys().isdisjoint(two.requests)


def test_totals_that_a_fork_inherits_are_not_a_request(tmp_path):
    fork = follow(write_rollout(tmp_path, thread_id(2), count(100, 900), history_base={"thread_id": "a"}))
    assert (fork.requests, fork.context_tokens) == ({}, 100)


def test_a_subagent_skips_what_it_replays():
    assert "user" not in [event.role for event in events_of(recorded_lines("subagent_child"), ev.Said)]
    assert not events_of(recorded_lines("subagent_child"), ev.ToolCalled)


@pytest.mark.parametrize(
    ("name", "started"),
    [
        ("mixed", [("shell", "sleep 8"), ("shell", "sleep 600")]),
        ("subagent_parent", [("subagent", "/root/review")]),
    ],
)
def test_work_that_outlives_its_turn(name, started):
    assert [(task.kind, task.label) for task in events_of(recorded_lines(name), ev.TaskStarted)] == started


def test_terminals_and_subagents_of_plain_function_tools():
    child = thread_id(2)
    lines = [
        *function("exec_command", "Process running with session ID 7\nOutput:\n", cmd="make"),
        *function("write_stdin", "Process running with session ID 7\nOutput:\n", session_id=7),
        *function("spawn_agent", f'{{"agent_id":"{child}"}}'),
        *function("write_stdin", "Process exited with code 2\nOutput:\n", session_id=7),
        *function("wait_agent", f'{{"status":{{"{child}":{{"completed":"Done"}}}}}}'),
    ]
    assert events_of(lines, ev.TaskStarted | ev.TaskEnded) == [
        ev.TaskStarted("7", "shell", "make"),
        ev.TaskStarted(child, "subagent"),
        ev.TaskEnded("7"),
        ev.TaskEnded(child),
    ]
    assert [result.failed for result in events_of(lines, ev.ToolReturned)] == [False] * 3 + [True, False]


def test_a_script_gives_its_commands_and_their_plain_output():
    source = r"""await tools.exec_command({"cmd": "echo \"a\""}); await tools.exec_command({cmd: 'ls'})"""
    called, returned = events_of(script(source, r'{"chunk_id":"1","exit_code":1,"output":"a\nb"}'))
    assert (called.action, called.command) == ("shell", 'echo "a"\nls')
    assert (returned.text, returned.failed) == ("a\nb", True)


def test_a_patch_gives_its_paths_however_it_is_sent():
    patch = (
        "*** Begin Patch\n*** Update File: a b.py\n*** Move to: c.py\n*** Add File: d.py\n+x\n*** End Patch"
    )
    for row in (
        line("response_item/custom_tool_call", name="apply_patch", input=patch),
        script(f"await tools.apply_patch({json.dumps(patch)})")[0],
        function("shell", "", command=["apply_patch", patch])[0],
    ):
        (called,) = events_of([row])
        assert (called.action, called.paths) == ("write", ("a b.py", "c.py", "d.py"))


def test_a_huge_line_is_read_and_an_unfinished_one_waits(tmp_path):
    last = said("UserMessage", "é").replace(b"\\u00e9", "é".encode())
    cut = last.index("é".encode()) + 1
    huge = line("response_item/function_call_output", call_id="c", output="x" * 50_000_000)
    path = write_rollout(
        tmp_path, thread_id(1), huge, count(100, 100), said("UserMessage", "a\ud83d"), last[:cut]
    )
    follower = Follower(FILES, path)
    follower.refresh()
    assert follower.cursor.offset == path.stat().st_size - cut
    with path.open("ab") as file:
        file.write(last[cut:])
    follower.refresh()
    assert [message.text for message in follower.conversation.recent] == ["a\ufffd", "é"]
    assert (follower.conversation.totals.prompt, follower.cursor.unreadable_lines) == (90, 0)


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)


@given(
    st.lists(st.tuples(st.sampled_from(EVERY_LINE), st.integers(0, 20), ANY_JSON), max_size=20), st.binary()
)
def test_damaged_lines_give_a_record_nothing_or_a_value_error(damage, noise):
    parser, rows = FILES.parser(), [noise, b'{"x":' + b"[" * 100_000]
    for row, index, value in damage:
        decoded = json.loads(row)
        fields = decoded["payload"].get("item", decoded["payload"])
        fields[list(fields)[index % len(fields)]] = value
        rows.append(json.dumps(decoded).encode())
    for row in rows:
        with contextlib.suppress(ValueError):
            assert isinstance(parser.parse(row), ev.Record | None)
