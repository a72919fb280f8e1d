"""The Codex integration in the real CLI, with a stub for coral-tui's command."""

import base64
import shutil

import pytest

from harnesses import json_edits
from harnesses.codex import config_edits
from harnesses.codex.adapter import HARNESS
from harnesses.codex.hook import HELD_NOTICE
from harnesses.contract import Sighting
from tests.harnesses.codex.bridging import FAULTS, Stub
from tests.harnesses.codex.builders import follow
from tests.real.test_codex_adapter import look, process_of, screen_of
from tests.rig.model.replies import Held, shell

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def link_of(agent):
    return HARNESS.link([Sighting(process_of(agent), screen_of(agent))], look)[0]


def greet(agent, stub):
    earlier = len(stub.calls("hello"))
    agent.say("The password is swordfish.", "Noted.")
    return agent.wait_for(lambda: stub.calls("hello")[earlier:], "a hello")[0]


def prompts_of(agent):
    return [said.text for said in follow(agent.transcript()).recent if said.role == "user"]


@pytest.mark.parametrize("daemon", [False, True], ids=["embedded", "daemon"])
def test_a_held_prompt_leaves_an_idle_agent_that_can_be_cleared(rig, daemon):
    stub = Stub(rig.home).install()
    agent = rig.start("codex", daemon=daemon)
    hello = greet(agent, stub)
    assert hello["pid"] == (None if daemon else process_of(agent).pid)
    assert (hello["transcript_path"], hello["abilities"]) == (str(agent.transcript()), ["hold_at_wake"])
    link = link_of(agent)
    assert (link.certainty, link.transcript.session_id) == ("exact", hello["session_id"])
    assert "title" in link.evidence

    stub.order(hello["session_id"], wake_after=2**40)
    agent.say("Not yet.", "Fine.")
    assert not stub.calls("wake")

    stub.order(hello["session_id"])
    before, requests = follow(agent.transcript()), len(agent.requests())
    prompt = "Wake up, 'café' \"%s\" $(date) \\n\n  and go on."
    agent.submit(prompt)
    agent.wait_for_text(HELD_NOTICE)
    agent.wait_for(lambda: HARNESS.read_screen(screen_of(agent)).safe_to_type, "an idle screen")
    agent.wait_for(lambda: not follow(agent.transcript()).turn_open, "the turn to close")
    after = follow(agent.transcript())
    assert [call["prompt"] for call in stub.calls("wake")] == [prompt]
    assert len(agent.requests()) == requests
    for fact in ("recent", "context_tokens", "cache_touched_at", "compaction_failure"):
        assert getattr(after, fact) == getattr(before, fact)

    agent.submit("/clear")
    agent.wait_for(lambda: link_of(agent).certainty == "fresh" and agent.is_ready(), "a new thread")
    request = agent.say(prompt, "Awake.")
    assert "swordfish" not in request.text
    assert prompts_of(agent) == [prompt]
    assert link_of(agent).transcript.path == agent.transcript()


def test_a_broken_command_changes_nothing(rig):
    stub = Stub(rig.home).install()
    agent = rig.start("codex")
    stub.order(greet(agent, stub)["session_id"])

    def goes_through(prompt):
        requests = len(agent.requests("turn"))
        agent.say(prompt, "Fine.")
        assert len(agent.requests("turn")) == requests + 1
        assert prompts_of(agent).count(prompt) == 1
        assert "hook" not in agent.screen().lower().replace("/hooks to view and manage lifecycle hooks", "")

    for name, script in FAULTS.items():
        stub.answer(script)
        goes_through(f"Try it: {name}.")
    assert len(stub.calls("wake")) == len(FAULTS)
    stub.program.unlink()
    goes_through("With no command.")
    shutil.rmtree(stub.folder)
    goes_through("With no script.")


def test_what_a_paste_could_not_repeat_is_never_held(rig):
    stub = Stub(rig.home).install()
    agent = rig.start("codex")
    session_id = greet(agent, stub)["session_id"]

    held = Held(shell("true"))
    agent.submit("Work.", held, "Done.")
    held.wait_until_asked()
    stub.order(session_id)
    agent.submit("Steer left.")
    agent.wait_for_text("↳ Steer left.")
    held.release()
    assert "Steer left." in agent.wait_for_turn(after=2).text

    (image := rig.project / "dot.png").write_bytes(base64.b64decode(PIXEL))
    agent.paste(str(image))
    agent.wait_for_text("[Image #1]")
    assert "Look at it." in agent.say("Look at it.", "A dot.").text

    agent.press("BTab")
    agent.wait_for_text("Plan mode (")
    assert "Plan it." in agent.say("Plan it.", "A plan.").text
    assert not stub.calls("wake")


def test_a_prompt_goes_on_once_codex_has_compacted_for_it(rig):
    (rig.folder(".codex") / "config.toml").write_text("model_auto_compact_token_limit = 30000\n")
    stub = Stub(rig.home).install()
    agent = rig.start("codex")
    session_id = greet(agent, stub)["session_id"]
    agent.say("Write at length.", "word " * 25000)
    stub.order(session_id)
    assert "Go on." in agent.say("Go on.", "Fine.").text
    assert agent.requests("compaction")
    assert not stub.calls("wake")


@pytest.mark.parametrize("where", ["hooks.json", "config.toml"])
def test_the_users_own_hook_runs_beside_ours_and_stays_trusted_without_it(rig, where):
    (home := rig.home / "linked").symlink_to(real := rig.folder("real"))
    mark = rig.home / "ran"
    theirs = {"hooks": [{"type": "command", "command": f"touch {mark}", "timeout": 9}]}
    config = '[tui]\nterminal_title = ["project-name", "activity"]\n'
    if where == "config.toml":
        config = config_edits.with_hook(config, "Stop", theirs)
    (real / "config.toml").write_text(config)
    stub = Stub(rig.home, CODEX_HOME=str(home)).install()

    # Theirs comes after ours, so its position changes when ours goes.
    config, event = (real / "config.toml").read_text(), "UserPromptSubmit"
    if where == "config.toml":
        config = config_edits.with_hook(config, event, theirs)
        config = config_edits.with_trust(config, "Stop", theirs, real / where, 0)
    else:
        text = json_edits.with_item((real / where).read_text(), ("hooks", event), theirs, lambda _: False)
        (real / where).write_text(text)
    (real / "config.toml").write_text(config_edits.with_trust(config, event, theirs, real / where, 1))

    agent = rig.start("codex", config_dir="linked")
    greet(agent, stub)
    assert "title" in link_of(agent).evidence
    mark.unlink()
    agent.quit()
    stub.uninstall()
    agent.launch()
    agent.say("Again.", "Fine.")
    assert mark.exists()
    assert len(stub.calls("hello")) == 1
