"""The edits to Codex's files, and the hook as Codex runs it."""

import json
import subprocess
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harnesses.codex import config_edits
from harnesses.codex.hook import HELD_NOTICE
from harnesses.codex.integration import INTEGRATION
from tests.harnesses.codex.bridging import FAULTS, Stub
from tests.harnesses.codex.builders import line, said, thread_id, write_rollout
from tests.rig.waiting import wait_for

THREAD = thread_id(1)
STARTED = line("event_msg/task_started", turn_id="turn")
CONFIGS = [
    '# mine\nmodel = "x"  # why\n',
    'model = "x"',
    '[tui]\n# short\nterminal_title = ["project-name"]  # mine\ntheme = "dark"\n',
    '[tui]\nterminal_title = [\n  "model",  # first\n  "activity",\n]\n',
    '[tui]\nterminal_title = ["thread-id"]\n',
    '[tui]\nterminal_title = ["activity", "thread-name", "project-name"]\n',
    'tui = { theme = "dark" }\n',
    'tui.theme = "dark"\nmodel = "x"\n[other]\na = 1\n',
    "[tui.seen]\na = 1\n\n[other]\nb = 2\n\n[tui.more]\nc = 3\n",
    '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "true"\n# the end\n',
    '[[hooks.SessionStart]]\nhooks = []\n[other]\na = 1\n[hooks.state."x:stop:0:0"]\nenabled = false\n',
    '[hooks]\nUserPromptSubmit = [{ hooks = [{ type = "command", command = "true" }] }]\n',
    "[hooks.state.a]\nenabled = false\n[other]\na = 1\n[hooks.state.b]\nenabled = false\n",
]


@pytest.fixture
def stub(tmp_path):
    return Stub(tmp_path)


@pytest.fixture
def config(tmp_path):
    (tmp_path / ".codex").mkdir()
    return tmp_path / ".codex" / "config.toml"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("text", CONFIGS)
def test_installing_twice_and_removing_keeps_the_users_config(stub, config, text):
    config.write_text(text)
    stub.install()
    installed = contents(config.parent)
    settings = tomllib.loads(installed["config.toml"])
    assert settings["tui"]["terminal_title"].count("thread-id") == 1
    assert sum("trusted_hash" in state for state in settings["hooks"]["state"].values()) == 2
    assert ("hooks.json" in installed) != ("UserPromptSubmit" in settings["hooks"])
    stub.install()
    assert contents(config.parent) == installed
    stub.uninstall()
    assert contents(config.parent).keys() == {"config.toml"}
    assert tomllib.loads(config.read_text()) == tomllib.loads(text)
    # A bare [tui] can stay above its subtables.
    assert config.read_text().replace("[tui]", "").split() == text.replace("[tui]", "").split()


def test_removing_leaves_no_file_that_we_made(stub, config):
    stub.install().uninstall()
    assert not contents(config.parent)


def test_removing_keeps_what_was_added_since(stub, config):
    stub.install()
    text = config.read_text().replace('"thread-id"]', '"thread-id", "model"]')
    config.write_text(text + "\n# my server\n[mcp]\na = 1\n")
    stub.uninstall()
    title = ["activity", "thread-name", "project-name", "model"]
    assert tomllib.loads(config.read_text()) == {"tui": {"terminal_title": title}, "mcp": {"a": 1}}
    assert "# my server" in config.read_text()


def test_a_title_that_is_turned_off_stays_off():
    assert config_edits.with_title("tui.terminal_title = []\n") == "tui.terminal_title = []\n"


@given(st.lists(st.sampled_from(["activity", "model", "thread-id", "project-name"]), unique=True))
def test_the_users_title_items_keep_their_order(items):
    text = f"[tui]\nterminal_title = {json.dumps(items)}\n"
    added = config_edits.with_title(text)
    assert tomllib.loads(added)["tui"]["terminal_title"][: len(items)] == items
    assert config_edits.without_title(added) == text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("config.toml", "[tui", "not valid TOML"),
        ("config.toml", "tui = 1", "tui is not a table"),
        ("config.toml", "tui.terminal_title = 'x'", "not a list"),
        ("config.toml", "hooks.state = 1", "hooks.state is not a table"),
        ("hooks.json", "{", "not valid JSON"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(stub, config, name, text, cause):
    config.with_name(name).write_text(text)
    with pytest.raises(ValueError, match=cause):
        stub.install()
    assert contents(config.parent) == {name: text}


def test_instructions_go_to_the_file_that_codex_reads(tmp_path):
    environ = {"CODEX_HOME": str(tmp_path)}
    assert INTEGRATION.instructions_file(environ) == tmp_path / "AGENTS.md"
    (tmp_path / "AGENTS.override.md").write_text("Be brief.")
    assert INTEGRATION.instructions_file(environ) == tmp_path / "AGENTS.override.md"


def submit(stub, *lines, prompt="Go on.", **more):
    """What the hook prints for a prompt. It must never fail or complain."""
    home = INTEGRATION.config_folder(stub.install().site.environ)
    rollout = write_rollout(home, THREAD, *lines)
    command = json.loads((home / "hooks.json").read_text())["hooks"]["UserPromptSubmit"][0]["hooks"][0]
    event = {"session_id": THREAD, "turn_id": "turn", "transcript_path": str(rollout), "prompt": prompt}
    text = json.dumps(event | more, separators=(",", ":"))
    done = subprocess.run(command["command"], shell=True, input=text, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("prompt", ["Mail a@b.c the $HOME and $5.", "é\\n %s\n" * 200_000], ids=len)
def test_a_due_prompt_is_handed_over_whole(stub, prompt):
    stub.order(THREAD)
    assert json.loads(submit(stub, STARTED, prompt=prompt)) == {"decision": "block", "reason": HELD_NOTICE}
    assert [call["prompt"] for call in stub.calls("wake")] == [prompt]


@pytest.mark.parametrize("wake_after", [None, 2**40, 4e9, "soon"])
def test_nothing_is_asked_without_a_due_order(stub, wake_after):
    if wake_after:
        stub.order(THREAD, wake_after)
    assert not submit(stub, STARTED)
    assert not stub.calls("wake")


@pytest.mark.parametrize(
    ("lines", "more"),
    [
        ([STARTED], {"agent_id": thread_id(2)}),
        ([STARTED], {"prompt": "[Image #1] See."}),
        ([STARTED], {"prompt": "Use $review on it."}),
        ([STARTED], {"prompt": "@drive find it."}),
        ([STARTED], {"turn_id": "another"}),
        ([STARTED], {"transcript_path": None}),
        ([STARTED, said("UserMessage", "Work.")], {}),
        ([STARTED, b"{half"], {}),
        ([], {}),
    ],
)
def test_only_a_plain_prompt_that_opens_a_turn_is_offered(stub, lines, more):
    stub.order(THREAD)
    assert not submit(stub, *lines, **more)
    assert not stub.calls("wake")


def test_a_declined_prompt_goes_on(stub):
    stub.order(THREAD)
    stub.answer("echo {}")
    assert not submit(stub, STARTED)
    assert len(stub.calls("wake")) == 1


@pytest.mark.parametrize("fault", FAULTS)
def test_a_command_that_fails_is_told_that_the_prompt_went_on(stub, fault):
    stub.order(THREAD)
    stub.answer(FAULTS[fault])
    assert not submit(stub, STARTED)
    (call,) = wait_for(lambda: stub.calls("failed"), "the report")
    assert (call["session_id"], call["prompt"]) == (THREAD, "Go on.")
