"""The stand-in server over HTTP, with no CLI."""

import http.client
import json

import pytest

from tests.rig.model.replies import Failure
from tests.rig.model.server import ModelServer

PROMPT = {"role": "user", "content": "Go."}
CALL = {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "bash", "input": {}}]}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]}
CODEX_CALL = {"type": "function_call", "call_id": "1", "name": "exec", "arguments": "{}"}
CODEX_RESULT = {"type": "function_call_output", "call_id": "1", "output": "ok"}


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def account(server):
    return server.open_account("one", "pi", key="key")


def post(server, history, *, api="messages", key="key"):
    field = "messages" if api == "messages" else "input"
    body = {"model": "claude-sonnet-5-5", "tools": [{"name": "bash"}], field: history}
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    connection.request("POST", f"/v1/{api}", json.dumps(body), {"x-api-key": key})
    with connection.getresponse() as response:
        return response.status, json.load(response)


@pytest.mark.parametrize(
    ("api", "history", "status"),
    [
        ("messages", [PROMPT, CALL, RESULT], 200),
        ("messages", [PROMPT, RESULT], 400),
        ("messages", [PROMPT, CALL, PROMPT], 400),
        ("messages", [PROMPT, CALL, PROMPT, RESULT], 400),
        ("responses", [PROMPT, CODEX_CALL, CODEX_RESULT], 200),
        ("responses", [PROMPT, CODEX_RESULT], 400),
        ("responses", [PROMPT, CODEX_CALL, PROMPT], 400),
    ],
)
def test_calls_and_results_must_pair_up(server, account, api, history, status):
    assert post(server, history, api=api)[0] == status
    assert len(account.billed()) == (status == 200)


def test_each_agent_has_its_own_script(server, account):
    server.open_account("two", "pi", key="other")
    account.script("first", "second")
    replies = [post(server, [PROMPT], key=key)[1] for key in ("key", "other", "key", "key")]
    assert [reply["content"][0]["text"] for reply in replies] == ["first", "Done.", "second", "Done."]


def test_a_standing_step_answers_once_the_script_is_empty(server, account):
    account.always(Failure())
    account.script("fine")
    assert [post(server, [PROMPT])[0] for _ in range(3)] == [200, 400, 400]


def test_a_crash_in_a_scripted_function_is_kept(server, account):
    account.script(lambda request: 1 / 0)
    assert post(server, [PROMPT])[0] == 400
    assert "ZeroDivisionError" in server.crashes[0]
