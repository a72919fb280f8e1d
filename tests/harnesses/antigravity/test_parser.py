import json
from contextlib import suppress

import msgspec
import pytest
from genai_prices import Usage, calc_price
from hypothesis import given
from hypothesis import strategies as st

from harnesses import events as ev
from harnesses.antigravity.files import FILES
from harnesses.antigravity.steps import Step, describe_model
from harnesses.conversation import Conversation


def records(lines):
    return list(filter(None, map(FILES.parser().parse, lines)))


def events(lines, kind):
    return [event for record in records(lines) for event in record.events if isinstance(event, kind)]


def fold(lines):
    conversation = Conversation()
    for record in records(lines):
        conversation.add(record)
    return conversation


def step(index, kind, source="MODEL", **fields):
    head = {"step_index": index, "source": source, "type": kind, "created_at": "1970-01-01T00:16:40Z"}
    return json.dumps(head | fields).encode()


def prompt(index, text):
    return step(index, "USER_INPUT", "USER_EXPLICIT", content=f"<USER_REQUEST>\n{text}\n</USER_REQUEST>")


def call(index, name, **arguments):
    return step(index, "PLANNER_RESPONSE", tool_calls=[{"name": name, "args": arguments}])


def backgrounded(index):
    text = f"Tool is running as a background task with task id: c/task-{index}"
    return step(index, "GENERIC", status="RUNNING", content=text)


def message(index, sender, text):
    body = f"[Message] timestamp=t sender={sender} priority=MESSAGE_PRIORITY_LOW content={text}"
    return step(index, "SYSTEM_MESSAGE", "SYSTEM", content=f"<SYSTEM_MESSAGE>\n{body}\n</SYSTEM_MESSAGE>")


def test_totals_include_compaction_requests(session_lines):
    conversation = fold(session_lines)
    assert conversation.totals == ev.Usage(input=39_500, cache_read=80_000, output=2_400)
    assert (len(conversation.requests), conversation.context_tokens) == (12, 7_500)
    assert [(done.automatic, done.tokens_before) for done in conversation.compactions] == [
        (False, 13_000),
        (True, 9_000),
    ]


def test_each_request_has_the_model_chosen_at_the_time(session_lines):
    models = [billed.model for billed in events(session_lines, ev.Billed)]
    assert models == ["gemini-3.8-flash"] * 8 + ["claude-sonnet-4-6"] * 4


def test_a_prompt_cannot_name_the_model():
    assert fold([prompt(0, "`Model Selection` from None to Gemini 3.8 Flash (Low). ")]).facts.model is None


def test_text_comes_without_its_wrapping(session_lines):
    said = events(session_lines, ev.Said)
    assert said[0] == ev.Said("user", "Why does the invoice total drift by a cent?")
    assert ev.Said("notice", "tax.py is sound.") in said
    assert "invoice.py is fixed" in next(one.text for one in said if one.role == "summary")
    assert events(session_lines, ev.Thought) == [ev.Thought("Rounding is the likely cause.")]


def test_results_pair_with_calls_in_order(session_lines):
    results = {result.call_id: result for result in events(session_lines, ev.ToolReturned)}
    read, shell, edit, _, delegate, interrupted, image = events(session_lines, ev.ToolCalled)
    assert (read.action, read.paths, edit.action) == ("read", ("/shop/invoice.py",), "write")
    assert (shell.command, edit.paths, delegate.action) == ("pytest -q", read.paths, "delegate")
    assert results[read.call_id].text.startswith("1: total")
    assert [call_id for call_id, result in results.items() if result.failed] == [shell.call_id]
    assert interrupted.call_id not in results
    assert results[image.call_id].has_image


def test_a_turn_is_open_until_a_reply_calls_no_tool(session_lines):
    closed_after = [
        records(session_lines[:count])[-1].id
        for count in range(1, len(session_lines) + 1)
        if not fold(session_lines[:count]).turn_open
    ]
    assert closed_after == ["6", "11", "13", "15", "16", "17", "25"]
    assert [ended.outcome for ended in events(session_lines, ev.TurnEnded)][-2:] == ["interrupted", "done"]


def test_the_size_is_unknown_after_a_compaction(session_lines):
    assert fold(session_lines[:18]).context_tokens is None


def test_compact_with_words_is_a_turn():
    conversation = fold([prompt(0, "/compact then go on"), step(1, "CHECKPOINT", content="A summary.")])
    assert conversation.turn_open
    assert not conversation.compactions[0].automatic


def test_the_routine_checkpoint_of_older_versions_is_no_compaction():
    assert not fold([prompt(0, "hi"), step(1, "CHECKPOINT", content="{{ CHECKPOINT 0 }}\n")]).compactions


@pytest.mark.parametrize(
    ("last", "is_open"),
    [
        (step(2, "GENERIC", status="ERROR", error="user denied permission to run it"), False),
        (step(2, "GENERIC", status="ERROR", error="no such file"), True),
        (step(2, "ERROR_MESSAGE", "SYSTEM", error="bad arguments"), True),
        (step(3, "ERROR_MESSAGE", "SYSTEM", error="Error 401"), False),
        (step(3, "ERROR_MESSAGE", "SYSTEM", error="The stream broke. Please continue."), True),
    ],
)
def test_which_failures_end_a_turn(last, is_open):
    assert fold([prompt(0, "go"), call(1, "run_command"), last]).turn_open == is_open


def test_background_work_lasts_until_it_reports(session_lines):
    kinds = [[task.kind for task in fold(session_lines[:count]).tasks.values()] for count in (12, 13, 15)]
    assert kinds == [["shell", "subagent"], ["subagent"], []]


@pytest.mark.parametrize(
    "ending",
    [
        [message(3, "system", "[Notice] All tasks have been stopped due to server restart.")],
        [message(3, "c/task-2", 'Task id "c/task-2" was canceled with result:')],
        [call(3, "manage_task", Action="kill", TaskId="c/task-2"), step(4, "GENERIC", content="Killed.")],
        [call(3, "manage_task", Action="status"), step(4, "GENERIC", content="Task: c/task-2\nStatus: DONE")],
    ],
)
def test_a_repeating_schedule_outlasts_its_firings(ending):
    fired = [
        call(1, "schedule", CronExpression="* * * * *"),
        backgrounded(2),
        message(3, "c/task-2", "Poll."),
    ]
    assert list(fold(fired).tasks) == ["c/task-2"]
    assert not fold(fired + ending).tasks


def test_a_timer_says_when_it_ends():
    assert fold([call(1, "schedule", DurationSeconds=30), backgrounded(2)]).tasks["c/task-2"].ends_at == 1030


def test_output_that_quotes_a_task_starts_none():
    quoted = step(2, "GENERIC", content='background task with task id: x "conversationId": "' + "a" * 36)
    assert not fold([call(1, "run_command"), quoted]).tasks


def test_request_ids_differ_between_conversations_with_the_same_reply():
    reply = step(1, "PLANNER_RESPONSE", input_tokens=9, output_tokens=1, content="ok")
    first, again, other = (set(fold([prompt(0, text), reply]).requests) for text in ("a", "a", "b"))
    assert first == again != other


def test_a_saved_parser_carries_on_alike(session_lines):
    parser, resumed = FILES.parser(), []
    for line in session_lines:
        parser = msgspec.json.decode(msgspec.json.encode(parser), type=type(parser))
        resumed.append(parser.parse(line))
    assert resumed == records(session_lines)


@pytest.mark.parametrize(
    ("name", "priced_as"),
    [
        ("Gemini 4 Argon (High)", "gemini-4-argon"),
        ("gemini-4-neon-xhigh", "gemini-4-neon"),
        ("Gemini 3.5 Flash (Medium)", "gemini-3.5-flash"),
        ("Gemini 3.1 Pro (Low)", "gemini-3.1-pro-preview"),
        ("Gemini 3 Flash", "gemini-3-flash-preview"),
        ("Claude Opus 4.6 (Thinking)", "claude-opus-4-6"),
    ],
)
def test_model_names_become_priced_ids(name, priced_as):
    described = describe_model(name)
    price = calc_price(Usage(input_tokens=1), described.model, provider_id=described.provider)
    assert price.model.id == priced_as


VALUES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["name", "args", "Path"]), inner),
    max_leaves=5,
)


@given(st.binary(), st.integers(0, 24), st.sampled_from(Step.__struct_fields__), VALUES)
def test_a_damaged_line_spoils_no_other(session_lines, noise, index, field, value):
    parser = FILES.parser()
    damaged = json.dumps(json.loads(session_lines[index]) | {field: value}).encode()
    for line in [*session_lines[:index], noise, damaged]:
        with suppress(ValueError):
            parser.parse(line)
    assert all(parser.parse(line) for line in session_lines[index + 1 :])


@pytest.mark.parametrize("action", ["kill", "kill_all"])
def test_a_killed_subagent_is_no_longer_waited_for(session_lines, action):
    started = session_lines[:12]
    shell, subagent = fold(started).tasks
    kill = call(12, "manage_subagents", Action=action, ConversationIds=[subagent])
    assert list(fold([*started, kill, step(13, "GENERIC", content="Killed.")]).tasks) == [shell]
