import json

import pytest
from msgspec.structs import astuple

from harnesses import events as ev
from harnesses.claude.files import FILES, transcript_at
from harnesses.conversation import Conversation
from harnesses.reader import read_records
from tests.harnesses.claude.rows import START, append, follow, line, reply, row, tool_use, usage, user
from tests.harnesses.recordings import FIXTURES

CASES = FIXTURES / "claude" / "transcripts"


def records_of(*rows):
    parser = FILES.parser()
    return [record for one in rows if (record := parser.parse(line(one)))]


def picked(records, kind):
    return [event for record in records for event in record.events if isinstance(event, kind)]


def folded(*rows):
    conversation = Conversation()
    for record in records_of(*rows):
        conversation.add(record)
    return conversation


def recorded(case, kind):
    paths = sorted((CASES / case).glob("*.jsonl"))
    return [event for path in paths for event in picked(read_records(path, FILES.parser()), kind)]


def requests_with_side_files(*paths):
    files = [file for path in paths for file in (path, *FILES.side_files(transcript_at(path)))]
    requests = [request for file in files for request in follow(file).conversation.requests.values()]
    return list({request.billed.request_id: request.billed for request in requests}.values())


def notification(task_id, status="<status>completed</status>"):
    text = f"<task-notification>\n<task-id>{task_id}</task-id>\n{status}<summary>x</summary>"
    return row("queue-operation", operation="enqueue", content=text)


@pytest.mark.parametrize("case", sorted(path.name for path in CASES.iterdir()))
def test_totals_equal_what_the_server_served(case):
    truth = json.loads((CASES / case / "truth.json").read_text())["requests"]
    served = [request for request in truth if request["in_transcript"] or request["kind"] == "compaction"]
    # The CLI hangs up on an interrupted reply before its output is counted.
    cut_short = {"msg_a6096264db03484d9190be11": 1}
    expected = [
        (
            request["model"],
            request["kind"] == "compaction",
            request["usage"]["input_tokens"],
            request["usage"]["cache_read_input_tokens"],
            request["usage"]["cache_creation"]["ephemeral_5m_input_tokens"],
            request["usage"]["cache_creation"]["ephemeral_1h_input_tokens"],
            cut_short.get(request["id"], request["usage"]["output_tokens"]),
        )
        for request in served
    ]
    billed = requests_with_side_files(*(CASES / case).glob("*.jsonl"))
    found = [(one.model, one.purpose == "compaction", *astuple(one.usage)) for one in billed]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("path", sorted(CASES.glob("*/*.jsonl")), ids=lambda path: path.stem[:8])
def test_a_finished_recording_leaves_nothing_open(path):
    conversation = follow(path).conversation
    assert (conversation.turn_open, conversation.tasks) == (False, {})
    assert (conversation.facts.cwd, conversation.facts.version) == ("/home/dev/project", "2.1.358")


def test_queued_prompts_interrupts_and_errors():
    case = "queued_errors_interrupt"
    assert ev.Said("user", "and lint too") in recorded(case, ev.Said)
    assert {ended.outcome for ended in recorded(case, ev.TurnEnded)} == {"done", "interrupted", "failed"}
    assert len(recorded(case, ev.TurnStarted)) == len(recorded(case, ev.TurnEnded))


def test_only_a_persons_words_are_the_users():
    said = recorded("compact_then_clear", ev.Said)
    prompts = [one.text for one in said if one.role == "user"]
    assert prompts == ["Start the next task", "Look at the parser", "Fix it", "Continue"]
    assert [one.role for one in said].count("summary") == 1
    assert not any(
        "<" in one.text for one in recorded("background_and_subagent", ev.Said) if one.role == "user"
    )


def test_tools_thinking_and_the_one_hour_cache():
    calls = {call.name: call for call in recorded("tools_1h_cache", ev.ToolCalled)}
    assert (calls["Write"].action, calls["Write"].paths) == ("write", ("/home/dev/project/notes.md",))
    assert (calls["Bash"].action, "missing.txt" in calls["Bash"].command) == ("shell", True)
    (failure,) = (result for result in recorded("tools_1h_cache", ev.ToolReturned) if result.failed)
    assert failure.call_id == calls["Bash"].call_id
    assert ev.Thought("Read it first.") in recorded("tools_1h_cache", ev.Thought)
    assert {billed.cache_seconds for billed in recorded("tools_1h_cache", ev.Billed)} == {3600}


def test_limits_compactions_and_tasks_in_the_recordings():
    assert recorded("usage_limit", ev.Limited)[-1].resets_at == 1798903574
    assert recorded("auto_compact", ev.Compacted) == [
        ev.Compacted(automatic=True, first_kept_id="91be89b0-7e5a-491c-9a21-681dd9ad5cdb", seconds=0.039)
    ]
    assert recorded("background_and_subagent", ev.TaskStarted) == [
        ev.TaskStarted("b1qtqevhd", "shell", "Run the checks"),
        ev.TaskStarted("adfa0af8259a8fc99", "subagent", "Survey the code"),
    ]


@pytest.mark.parametrize("request_id", [{}, {"requestId": "r1"}])
def test_a_reply_in_several_rows_counts_once_at_its_final_size(tmp_path, request_id):
    rows = [reply("m1", usage(10, output=output), **request_id) for output in (9, 9, 159)]
    follower = follow(append(tmp_path / "s.jsonl", *rows[:2]))
    append(follower.path, rows[2])
    follower.refresh()
    assert len(follower.conversation.requests) == 1
    assert follower.conversation.totals == ev.Usage(input=10, output=159)


def test_nested_subagents_are_billed_but_are_not_the_context(tmp_path):
    parent = append(tmp_path / "s.jsonl", reply("m1", usage(50_000)))
    rows = [reply(name, usage(size), isSidechain=True) for name, size in (("m1", 50_000), ("m2", 300_000))]
    child = append(tmp_path / "s/subagents/workflows/w1/agent-a.jsonl", *rows)
    assert sum(billed.usage.input for billed in requests_with_side_files(parent)) == 350_000
    assert follow(parent).conversation.context_tokens == 50_000
    assert follow(child).conversation.context_tokens is None


def test_cache_writes_are_split_by_lifetime():
    split = {"ephemeral_5m_input_tokens": 600_000, "ephemeral_1h_input_tokens": 400_000}
    mixed = folded(reply(tokens=usage(written=1_000_000, cache_creation=split)))
    assert mixed.totals == ev.Usage(cache_write_5m=600_000, cache_write_1h=400_000)
    assert mixed.cache_seconds == 300
    unsplit = folded(reply(tokens=usage(written=1_000_000)))
    assert (unsplit.totals, unsplit.cache_seconds) == (ev.Usage(cache_write_5m=1_000_000), None)


def test_context_is_the_last_iteration_and_an_advisor_is_billed_apart():
    iterations = [
        usage(2, 490_866, 2496, type="message"),
        usage(7000, output=300, type="advisor_message", model="advisor"),
        usage(2, 493_362, 1226, type="message"),
    ]
    conversation = folded(reply(tokens=usage(4, 984_228, 3722, iterations=iterations)))
    assert conversation.context_tokens == 494_590
    prompts = {one.billed.model: one.billed.usage.prompt for one in conversation.requests.values()}
    assert prompts == {"claude-opus-5-6": 987_954, "advisor": 7000}


def test_an_api_error_changes_neither_context_nor_requests():
    error = reply("e", usage(), model="<synthetic>", isApiErrorMessage=True)
    conversation = folded(reply(tokens=usage(300_000)), user("Go on"), error)
    assert (conversation.context_tokens, len(conversation.requests)) == (300_000, 1)
    assert (conversation.turn_open, conversation.compactions, conversation.limit) == (False, [], None)
    assert conversation.facts.model == "claude-opus-5-6"


def test_the_window_is_stated_only_on_evidence():
    assert folded(reply(tokens=usage(180_000), model="claude-sonnet-4-6")).facts.window_tokens is None
    assert folded(reply(requestedModel="claude-sonnet-4-6[1m]")).facts.window_tokens == 1_000_000


def test_the_size_is_unknown_after_a_compaction():
    boundary = row(
        "system", subtype="compact_boundary", compactMetadata={"trigger": "manual", "postTokens": 9}
    )
    conversation = folded(reply(tokens=usage(400_000)), user("/compact"), boundary)
    assert (conversation.context_tokens, conversation.turn_open) == (None, False)


def test_a_turn_stays_open_through_tools_a_local_command_and_an_automatic_compaction():
    beside = row("system", subtype="local_command", content="<local-command-stdout>$1</local-command-stdout>")
    boundary = row("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
    rows = [user("Go"), *tool_use("Bash", {"command": "ls"}), beside, boundary]
    assert all(folded(*rows[:end]).turn_open for end in range(1, len(rows) + 1))
    assert not folded(*rows, reply("m2")).turn_open


@pytest.mark.parametrize(
    "texts",
    [
        ["<command-name>/model</command-name>"],
        ["/cost", "<local-command-stdout>$1</local-command-stdout>"],
        ["<bash-input>ls</bash-input>", "<bash-stdout>a</bash-stdout>"],
        ["Go", "[Request interrupted by user for tool use]"],
    ],
)
def test_what_the_model_does_not_answer_leaves_no_turn_open(texts):
    assert not folded(*map(user, texts)).turn_open


def test_a_compaction_failure_is_the_clis_own_and_not_a_quotation():
    error = "Error during compaction: API Error: 400 bad"
    failed = row(
        "system", subtype="local_command", content=f"<local-command-stderr>{error}</local-command-stderr>"
    )
    quoted = user(f"<local-command-stdout>The log says {error}</local-command-stdout>")
    assert picked(records_of(failed, user(error), quoted), ev.CompactionFailed) == [
        ev.CompactionFailed(error)
    ]


def test_only_prompts_name_a_parent_and_facts_are_stated_once():
    rows = [
        user("One", uuid="a", parentUuid=None, cwd="/p"),
        row("attachment", uuid="b", parentUuid="a", attachment={"type": "new", "source": {"odd": 1}}),
        reply(uuid="c", parentUuid="b"),
        user("Two", uuid="d", parentUuid="c", cwd="/p"),
        reply("m2", uuid="e", parentUuid="d"),
    ]
    records = records_of(*rows)
    assert [(one.id, one.parent_id) for one in records] == list(
        zip("abcde", ["", None, None, "c", None], strict=True)
    )
    assert picked(records, ev.Described) == [ev.Described(cwd="/p"), ev.Described(model="claude-opus-5-6")]


def test_images_and_added_text_are_told_from_the_prompt():
    added, image = (
        {"type": "text", "text": "<ide_selection>x</ide_selection>"},
        {"type": "image", "source": {}},
    )
    records = records_of(
        user([added, {"type": "text", "text": "See"}, image]), *tool_use("Read", {}, content=[image])
    )
    assert picked(records, ev.Said) == [ev.Said("notice", added["text"]), ev.Said("user", "See", True)]
    assert picked(records, ev.ToolReturned) == [ev.ToolReturned("t1", "", has_image=True)]


@pytest.mark.parametrize(
    ("ending", "is_over"),
    [
        ([], False),
        ([notification("b1")], True),
        ([notification("b2")], False),
        ([notification("b1", status="")], False),
        (tool_use("TaskStop", {"task_id": "b1"}), True),
        (tool_use("TaskStop", {"task_id": "b1"}, is_error=True), False),
        (tool_use("TaskOutput", {"task_id": "b1"}, {"task": {"status": "running"}}), False),
        (tool_use("TaskOutput", {"task_id": "b1"}, {"task": {"status": "completed"}}), True),
    ],
)
def test_a_background_shell_lasts_until_its_end_is_recorded(ending, is_over):
    started = tool_use("Bash", {"command": "make"}, {"backgroundTaskId": "b1"})
    assert list(folded(*started, *ending).tasks) == ([] if is_over else ["b1"])


def test_scheduled_prompts():
    cron = tool_use("CronCreate", {"cron": "*/5 * * * *", "prompt": "Check"}, {"id": "c1"})
    assert folded(*cron).tasks == {"c1": ev.TaskStarted("c1", "schedule", "Check")}
    assert folded(*cron, *tool_use("CronDelete", {"id": "c1"})).tasks == {}
    wake_up = tool_use("ScheduleWakeup", {"reason": "CI"}, {"scheduledFor": (START + 120) * 1000})
    assert [task.ends_at for task in folded(*wake_up).tasks.values()] == [START + 120]


def test_deep_nesting_is_an_unreadable_line():
    with pytest.raises(ValueError, match="not a Claude Code row"):
        FILES.parser().parse(b'{"error":' + b"[" * 100_000)
