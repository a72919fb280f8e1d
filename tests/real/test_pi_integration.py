"""Our extension in the real Pi, with a scripted command in place of the bridge."""

import base64
import json
import sys
import time
from pathlib import Path

import pytest

from harnesses import events as ev
from harnesses.integration import Site
from harnesses.pi.integration import INTEGRATION
from harnesses.pi.parser import PiParser
from tests.rig.model.replies import Failure, Held, shell
from tests.rig.waiting import wait_for

COMMAND = """
import json, pathlib, sys
folder, event = pathlib.Path(sys.argv[1]), sys.argv[2]
with open(folder / "calls", "a") as calls:
    calls.write(json.dumps({"event": event, **json.load(sys.stdin)}) + "\\n")
if event == "wake":
    exec((folder / "on_wake").read_text())
"""
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
OLD = "The old password is marmalade."
DEAR = {"input": 100, "output": 100, "cacheRead": 1, "cacheWrite": 125}  # so that a refresh is worthwhile


class Bridge:
    def __init__(self, rig, environ=None):
        self.folder = rig.folder('bridge\'s $& "folder"')
        self.program = self.folder / "python"
        self.program.symlink_to(sys.executable)
        (self.folder / "calls").touch()
        command = (str(self.program), "-Ic", COMMAND, str(self.folder))
        (edit,) = INTEGRATION.edits(Site(rig.env | (environ or {}), command, self.folder))
        self.extension = edit.path
        edit.path.parent.mkdir(parents=True, exist_ok=True)
        edit.path.write_text(edit.add(None))

    def calls(self, event):
        calls = map(json.loads, (self.folder / "calls").read_text().splitlines())
        return [call for call in calls if call["event"] == event]

    def wait_for(self, event, count=1):
        return wait_for(lambda: self.calls(event)[count - 1 :], f"{event} number {count}")[-1]

    def write(self, kind, text, session_id=None):
        path = self.folder / kind / f"{session_id or self.wait_for('hello')['session_id']}.json"
        path.parent.mkdir(exist_ok=True)
        (self.folder / "new").write_text(text)
        return (self.folder / "new").replace(path)

    def order(self, on_wake, wake_after=0):
        (self.folder / "on_wake").write_text(on_wake)
        self.write("orders", json.dumps({"wake_after": wake_after}))

    def request(self, context, reset_id=1, session_id=None):
        return self.write("requests", json.dumps({"reset_id": reset_id, "context": context}), session_id)


def plan(context):
    return f"print({json.dumps({'reset_id': 7, 'context': context})!r})"


def change_models(agent, **fields):
    path = agent.config_dir / "models.json"
    config = json.loads(path.read_text())
    for model in config["providers"]["standin"]["models"]:
        model.update(fields)
    path.write_text(json.dumps(config))


def events(agent):
    parser = PiParser()
    lines = agent.transcript().read_bytes().splitlines()
    return [event for line in lines for event in parser.parse(line).events]


def wait_for_summary(agent, text):
    agent.wait_for(lambda: ev.Said("summary", text) in events(agent), "the replacement")


def assert_holds_only(request, context, prompt):
    carried, asked = request.messages
    assert context in carried.text
    assert asked.text == prompt


@pytest.fixture
def bridge(rig):
    return Bridge(rig)


@pytest.fixture
def pi(rig, bridge):
    agent = rig.start("pi")
    agent.say(OLD, "Noted.")
    return agent


def test_a_large_agent_wakes_into_the_plan_and_keeps_it_without_the_extension(rig, bridge):
    pi = rig.start("pi")
    for command, shown in (("/model standin/claude-opus-5-5", "opus"), ("/thinking high", "• high")):
        pi.submit(command)
        pi.wait_for(lambda shown=shown: shown in pi.screen().rstrip().splitlines()[-1], "the footer")
    before = pi.grow(240_000)
    transcript, served = pi.transcript(), len(pi.requests())
    assert before.usage.prompt_tokens > 240_000
    bridge.order(plan("Carried: naïve 🪸 notes"))

    prompt = 'Go on,\n  with "care" and $HOME 🪸'
    woken = pi.say(prompt, "Going on.")

    assert pi.requests()[served:] == [woken]
    assert_holds_only(woken, "Carried: naïve 🪸 notes", prompt)
    assert woken.model == "claude-opus-5-5"
    assert woken.body | {"messages": None} == before.body | {"messages": None}
    assert pi.transcript() == transcript
    recorded = events(pi)
    at = recorded.index(ev.Compacted(automatic=False, first_kept_id=None))
    said = [event for event in recorded[at:] if isinstance(event, ev.Said)]
    assert [event.role for event in said] == ["summary", "user", "assistant"]

    pi.quit()
    bridge.extension.unlink()
    pi.launch("--continue")
    resumed = pi.say("And now?")
    assert resumed.blocks[: len(woken.blocks)] == woken.blocks
    assert len(resumed.messages) == 4


def test_a_small_session_is_replaced_again_and_again(pi, bridge):
    for context in ("first plan", "second plan"):
        bridge.request(context)
        wait_for_summary(pi, context)
    assert_holds_only(pi.say("One."), "second plan", "One.")
    for context in ("third plan", "fourth plan"):
        bridge.order(plan(context))
        assert_holds_only(pi.say("Two."), context, "Two.")
    assert [request.kind for request in pi.requests()] == ["turn"] * 4


def test_an_image_comes_through_a_wake(rig, pi, bridge):
    pi.quit()
    change_models(pi, input=["text", "image"])
    (rig.project / "dot.png").write_bytes(base64.b64decode(PIXEL))
    bridge.order(plan("the plan"))
    pi.launch("--continue", "@dot.png", "What is this?")
    woken = pi.wait_for_turn(after=1)
    assert OLD not in woken.text
    assert [woken.raw.decode().count(part) for part in ("the plan", "What is this?", PIXEL)] == [1, 1, 1]


def test_a_request_waits_for_the_turn_to_end_and_keeps_the_draft(pi, bridge):
    held = Held(shell("echo working"))
    pi.submit("Work.", held, "Done.")
    pi.wait_for(lambda: len(pi.requests("turn")) == 2, "the turn to start")
    request = bridge.request("the plan")
    pi.submit("Steer this way.")
    pi.wait_for_text("Steering:")
    pi.draft("half a thought")
    assert request.exists()
    held.release()
    pi.wait_for_turn(after=2)

    wait_for_summary(pi, "the plan")
    assert OLD in pi.requests("turn")[-1].text
    assert not list(request.parent.iterdir())
    pi.press("Enter")
    assert_holds_only(pi.wait_for_turn(after=3), "the plan", "half a thought")


def test_a_full_window_is_not_summarised_at_a_wake_even_if_the_reply_fails(rig, bridge):
    pi = rig.start("pi")
    pi.grow(60_000)
    pi.quit()
    change_models(pi, contextWindow=50_000)
    pi.launch("--continue")
    bridge.order(plan("the plan"))
    pi.submit("Go on.", Failure(), "Going on.")
    pi.wait_for(lambda: pi.requests()[-1].text.endswith("Go on.") and pi.requests()[-1].status, "a reply")
    pi.wait_until_idle()
    assert_holds_only(pi.requests()[-1], "the plan", "Go on.")
    assert not pi.requests("compaction")


def test_ordinary_prompts_and_compactions_run_nothing_of_ours(pi, bridge):
    pi.grow(30_000)
    bridge.order(plan("too early"), wake_after=time.time() + 3600)
    assert OLD in pi.say("Still warm.").text
    bridge.order(plan("not for a compaction"))
    pi.always("The model's own summary.", kind="compaction")
    pi.compact()
    (summary,) = [event for event in events(pi) if isinstance(event, ev.Said) and event.role == "summary"]
    assert "The model's own summary." in summary.text
    assert not bridge.calls("wake")


def test_a_broken_command_costs_no_prompt(pi, bridge):
    faults = [
        "print('{}')",
        "print('rubbish')",
        "print('null')",
        'print(\'{"reset_id": 3, "context": 5}\')',
        "print('x' * 20_000_000)",
        plan("from a crash") + "; raise SystemExit('crashed')",
        plan("too late") + "; sys.stdout.flush(); import time; time.sleep(600)",
        "missing",
    ]
    for number, fault in enumerate(faults):
        bridge.order(fault)
        if fault == "missing":
            bridge.program.unlink()
        request = pi.say(f"Prompt {number}.")
        assert OLD in request.text
        assert request.text.count(f"Prompt {number}.") == 1
    assert len(bridge.calls("wake")) == len(faults) - 1
    assert [call["reset_id"] for call in bridge.calls("failed")] == [3]
    assert len(pi.requests()) == len(faults) + 1
    pi.submit("/reload")
    pi.wait_for_text("Reloaded")
    assert OLD in pi.say("Still here?").text
    assert "rror" not in pi.screen()


def test_a_request_that_cannot_be_applied_is_reported(rig, bridge):
    pi = rig.start("pi")
    bridge.request("the plan", reset_id=4)
    failed = bridge.wait_for("failed")
    assert (failed["reset_id"], failed["error"]) == (4, "the session has no history yet")
    pi.say(OLD)
    bridge.write("requests", "{ cut short")
    assert bridge.wait_for("failed", 2)["error"] == "the plan has no context"
    assert OLD in pi.say("Still here?").text


def test_hello_names_each_session_of_the_pane_and_no_other(rig):
    bridge = Bridge(rig, {"PI_CODING_AGENT_DIR": str(rig.home / "elsewhere")})
    pi = rig.start("pi", config_dir="elsewhere")
    first = bridge.wait_for("hello")
    pi.say(OLD)
    assert (first["pid"], first["transcript_path"]) == (pi.pid, str(pi.transcript()))
    assert first["abilities"] == ["replace", "replace_at_wake"]

    assert "From below." in pi.say("Ask.", shell("pi -p hi </dev/null"), "From below.").tool_results[-1]
    pi.submit("/reload")
    pi.wait_for_text("Reloaded")
    assert bridge.wait_for("hello", 2) == first

    pi.submit("/fork")
    pi.wait_for_text("Fork from")
    pi.press("Enter")
    forked = bridge.wait_for("hello", 3)
    pi.wait_for_text("Forked")
    pi.erase_draft("Ask.")
    pi.submit("/new")
    new = bridge.wait_for("hello", 4)
    pi.wait_for_text("New session started")
    assert len({call["session_id"] for call in (first, forked, new)}) == 3

    pi.submit("/resume")
    pi.wait_for_text("marmalade")
    pi.paste(first["session_id"])
    pi.wait_for_text(first["session_id"])
    pi.press("Enter")
    assert bridge.wait_for("hello", 5) == first
    bridge.request("the plan")
    wait_for(lambda: "the plan" in Path(first["transcript_path"]).read_text(), "the replacement")
    assert [call["pid"] for call in bridge.calls("hello")] == [pi.pid] * 5


def test_the_old_history_is_no_longer_kept_warm(rig, bridge):
    """The second agent is the clock: its cache is refreshed later than the first one's would be."""
    rig.start("pi").quit()
    change_models(rig.agents[0], promptCache={"short": 15}, cost=DEAR, reasoning=False)
    replaced = rig.start("pi")
    session_id = bridge.wait_for("hello", 2)["session_id"]
    control = rig.start("pi")
    replaced.grow(30_000)
    bridge.request("the plan", session_id=session_id)
    wait_for_summary(replaced, "the plan")
    refreshes = len(replaced.requests("refresh"))
    control.grow(30_000)
    control.wait_for(lambda: control.requests("refresh"), "a cache refresh")
    assert len(replaced.requests("refresh")) == refreshes
