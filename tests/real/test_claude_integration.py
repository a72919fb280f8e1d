"""The plugin in the real Claude Code, with a shell script in the supervisor's place."""

import base64
import json
import time

import pytest

from harnesses import events as ev
from harnesses.claude.integration import INTEGRATION
from harnesses.claude.parser import ClaudeParser
from harnesses.integration import Site
from tests.rig.model.replies import Held, shell, tool

OLD = "The old history speaks of walruses."
CONTEXT = "The planned context. " + "Ünïcode and more. " * 2000
PLAN = json.dumps({"reset_id": 7, "context": CONTEXT})
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
THRESHOLD = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"


class Supervisor:
    """Records each call, and answers a wake by running a line of shell."""

    def __init__(self, rig):
        self.rig = rig
        self.folder = rig.folder("our data/bridge")
        self.script = self.folder / "command"
        (self.folder / "plan").write_text(PLAN)
        self.answer_with("cat plan")

    def answer_with(self, line):
        self.script.write_text(
            f'#!/bin/sh\ncd "{self.folder}"\necho "$(cat)" >> "$1.calls"\n[ "$1" = wake ] || exit\n{line}\n'
        )
        self.script.chmod(0o755)

    def install(self, **environ):
        for edit in INTEGRATION.edits(Site(self.rig.env | environ, (str(self.script),), self.folder)):
            edit.path.parent.mkdir(parents=True, exist_ok=True)
            edit.path.write_text(edit.add(None))

    def start(self, **options):
        """An agent with some history."""
        self.install()
        self.agent = self.rig.start("claude", **options)
        self.session = self.wait_for("hello")["session_id"]
        self.agent.say(OLD, "So it does.")
        return self.agent

    def calls(self, event):
        path = self.folder / f"{event}.calls"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def wait_for(self, event, number=1):
        return self.agent.wait_for(lambda: self.calls(event)[number - 1 :], f"{event} {number}")[0]

    def write(self, kind, text):
        (draft := self.folder / "draft").write_text(text)
        return draft.replace(self.rig.folder(self.folder / kind) / f"{self.session}.json")

    def order(self, in_seconds=-1):
        return self.write("orders", json.dumps({"wake_after": time.time() + in_seconds}))


@pytest.fixture
def supervisor(rig):
    return Supervisor(rig)


def events_of(agent):
    parser = ClaudeParser()
    records = map(parser.parse, agent.transcript().read_bytes().splitlines())
    return [event for record in records if record for event in record.events]


def said(agent, role):
    return [event.text for event in events_of(agent) if isinstance(event, ev.Said) and event.role == role]


def compactions(agent):
    return [event for event in events_of(agent) if isinstance(event, ev.Compacted)]


def resume(agent, *args):
    session = agent.transcript().stem
    agent.quit()
    agent.launch("--resume", session, *args)


def assert_replaced(agent, request):
    assert request.text.count(CONTEXT.strip()) == 1
    assert OLD not in request.text
    assert not agent.requests("compaction")


def assert_resumed(agent, prompt):
    request = agent.say(prompt, "Carrying on.")
    assert OLD in request.text
    assert request.text.count(prompt) == 1
    assert "The planned context" not in request.text
    assert not agent.requests("compaction")


def test_a_typed_wake_starts_from_the_plan(supervisor, rig):
    (rig.project / "CLAUDE.md").write_text("Always mind the gap.")
    (rig.project / "notes.txt").write_text("A mentioned file.")
    (rig.project / "pixel.png").write_bytes(base64.b64decode(PIXEL))
    agent = supervisor.start()
    agent.grow(230_000)
    assert agent.context_tokens() > 240_000
    order = supervisor.order()
    earlier = len(agent.requests())
    pasted = "".join(f"pasted line {number}\n" for number in range(200))
    agent.paste(str(rig.project / "pixel.png"))
    agent.wait_for_text("[Image #1]")
    agent.draft(pasted)

    request = agent.say(" See @notes.txt and wake up.", "Awake.")

    assert agent.requests()[earlier:] == [request]
    assert_replaced(agent, request)
    assert agent.context_tokens() < 30_000
    for part in (pasted.strip(), "and wake up.", PIXEL, "A mentioned file.", "Always mind the gap."):
        assert request.text.count(part) == 1
    assert request.text.index("The planned context") < request.text.index("and wake up.")
    assert len(compactions(agent)) == 1
    assert said(agent, "summary") == [CONTEXT]
    assert sum("and wake up." in text for text in said(agent, "user")) == 1

    order.unlink()
    assert agent.run_shell("env | grep -c 'AUTO_*COMPACT' || true").strip() == "0"
    resume(agent)
    request = agent.say("Still there?", "Yes.")
    assert_replaced(agent, request)
    assert request.text.count("and wake up.") == request.text.count(PIXEL) == 1
    assert not supervisor.calls("failed")


def test_a_wake_by_a_skill_after_an_interrupted_tool_keeps_the_users_threshold(supervisor, rig):
    (rig.folder(".claude/commands") / "greet.md").write_text("Greet $ARGUMENTS warmly.")
    agent = supervisor.start(env={THRESHOLD: "90"})
    agent.raise_dialog()
    agent.dismiss_dialog()
    supervisor.order()
    agent.script(shell(f"echo is ${THRESHOLD}"), "Done.")
    earlier = len(agent.requests("turn"))
    agent.submit("/greet the team")
    agent.account.expected_prompt = "Greet the team warmly."
    request = agent.wait_for_turn(after=earlier)
    assert_replaced(agent, request)
    assert request.text.count("Greet the team warmly.") == 1
    assert [result.strip() for result in request.tool_results] == ["is 90"]


@pytest.mark.parametrize("model", ["haiku", "claude-sonnet-4-5"])
def test_the_first_prompt_after_a_resume_is_a_wake_too(supervisor, model):
    agent = supervisor.start(args=["--model", model], subscription=True)
    resume(agent, "--model", model)
    supervisor.order()
    assert_replaced(agent, agent.say("Wake up.", "Awake."))


def test_a_subagent_is_compacted_by_the_cli(supervisor):
    agent = supervisor.start(env={"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "100000"})
    agent.always(lambda request: "Delegated." if OLD in request.text else shell("seq 100000 103500"))
    agent.submit("Delegate.", tool("Agent", description="Count", prompt="Count a lot."))
    request = agent.wait_for(lambda: agent.requests("compaction"), "a compaction")[0]
    assert "Count a lot." in request.text
    assert OLD not in request.text


def test_a_request_is_applied_with_no_key_and_keeps_the_draft(supervisor):
    agent = supervisor.start()
    agent.draft("half a thought")
    earlier = agent.requests()
    path = supervisor.write("requests", PLAN)
    agent.wait_for(lambda: said(agent, "summary") == [CONTEXT], "the plan to be applied")
    agent.wait_until_idle()
    assert len(compactions(agent)) == 1
    assert agent.requests() == earlier
    assert not list(path.parent.iterdir())
    request = agent.say(", finished", "Good.")
    assert_replaced(agent, request)
    assert "half a thought, finished" in request.new_text
    assert said(agent, "user") == [OLD, "half a thought, finished"]
    resume(agent)
    assert_replaced(agent, agent.say("Still there?", "Yes."))
    assert not supervisor.calls("failed")


def test_a_request_waits_for_idle_and_is_refused_once_out_of_date(supervisor):
    agent = supervisor.start()
    agent.submit("Take your time.", held := Held("Done."))
    held.wait_until_asked()
    supervisor.write("requests", PLAN)
    agent.submit("The plan knows nothing of this.")
    agent.wait_for_text("queued")
    held.release()
    failure = supervisor.wait_for("failed")
    assert (failure["reset_id"], failure["error"]) == (7, "a prompt arrived after the plan was made")
    agent.wait_until_idle()
    assert_resumed(agent, "And now?")


def test_it_says_hello_for_each_session_and_each_load(supervisor, rig):
    agent = supervisor.agent = rig.start("claude", config_dir="elsewhere")
    agent.say(OLD, "So it does.")
    first = agent.transcript()
    supervisor.install(CLAUDE_CONFIG_DIR=str(agent.config_dir))
    agent.submit("/reload-plugins")
    assert supervisor.wait_for("hello") == {
        "protocol": 1,
        "harness": "claude",
        "session_id": first.stem,
        "transcript_path": str(first),
        "pid": agent.pid,
        "abilities": ["replace", "replace_at_wake"],
    }
    agent.submit("/clear")
    cleared = supervisor.wait_for("hello", 2)
    agent.say("A new start.", "Indeed.")
    assert cleared["transcript_path"] == str(agent.transcript()) != str(first)
    agent.submit(f"/resume {first.stem}")
    assert supervisor.wait_for("hello", 3)["transcript_path"] == str(first)


def test_it_does_nothing_until_an_orders_time_has_come(supervisor):
    agent = supervisor.start()
    assert_resumed(agent, "With no order.")
    supervisor.order(in_seconds=3600)
    assert_resumed(agent, "With an early order.")
    supervisor.write("orders", "{broken")
    assert_resumed(agent, "With a broken order.")
    supervisor.order()
    agent.compact()
    assert agent.requests("compaction")
    assert not supervisor.calls("wake")


def test_a_broken_supervisor_costs_no_prompt(supervisor):
    agent = supervisor.start()
    supervisor.order()
    answers = ["echo {}", "echo rubbish", "echo null", """echo '{"context": 3}'""", "cat plan; exit 1"]
    for number, answer in enumerate([*answers, "exec sleep 600"], 1):
        supervisor.answer_with(answer)
        assert_resumed(agent, f"Prompt number {number}.")
        assert len(supervisor.calls("wake")) == number
    supervisor.script.unlink()
    path = supervisor.write("requests", "rubbish")
    agent.wait_for(lambda: not path.exists(), "the request to be taken")
    assert_resumed(agent, "With no command.")
    assert "coral-tui" not in agent.screen()


def test_a_prompt_that_a_users_hook_stops_leaves_the_history(supervisor, rig):
    hook = {"type": "command", "command": "if grep -q forbidden; then exit 2; fi"}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}
    (rig.folder(".claude") / "settings.json").write_text(json.dumps(settings))
    agent = supervisor.start()
    order = supervisor.order()
    agent.submit("forbidden")
    assert supervisor.wait_for("failed")["reset_id"] == 7
    order.unlink()
    agent.wait_until_idle()
    agent.press("C-u")
    assert_resumed(agent, "Allowed.")


def test_escape_during_a_wake_gives_the_prompt_back(supervisor, rig):
    hook = {"type": "command", "command": "if mv slow reached; then sleep 600; fi"}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}
    (rig.folder(".claude") / "settings.json").write_text(json.dumps(settings))
    agent = supervisor.start()
    order = supervisor.order()
    (rig.project / "slow").touch()
    agent.submit("On second thoughts")
    agent.wait_for((rig.project / "reached").exists, "the user's hook to run")
    order.unlink()
    agent.press("Escape")
    assert supervisor.wait_for("failed")["reset_id"] == 7
    agent.wait_for_text("❯\N{NO-BREAK SPACE}On second thoughts")
    assert_resumed(agent, ", go on.")
    assert len(supervisor.calls("failed")) == 1


@pytest.mark.parametrize(
    ("env", "settings", "abilities"),
    [
        ({"DISABLE_AUTO_COMPACT": "1"}, {}, ["replace"]),
        ({}, {"autoCompactEnabled": False}, ["replace"]),
        ({"DISABLE_COMPACT": "1"}, {}, []),
    ],
)
def test_it_claims_no_ability_that_the_user_turned_off(supervisor, rig, env, settings, abilities):
    (rig.folder(".claude") / "settings.json").write_text(json.dumps(settings))
    agent = supervisor.start(env=env)
    assert supervisor.wait_for("hello")["abilities"] == abilities
    supervisor.order()
    assert_resumed(agent, "Wake up.")
    assert not supervisor.calls("wake")
