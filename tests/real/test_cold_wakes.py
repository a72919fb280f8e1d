"""A cold agent starts from a constructed context, on each real CLI, with and without its integration."""

import pytest

from coral_tui.reset.texts import NUDGE
from coral_tui.teams.board import PERSON
from tests.rig.clis.agent import BULK_LINE
from tests.rig.model.replies import shell
from tests.rig.rig import CLIS

MEMORY = "The staging database is called heron."
LAST_REQUEST = "Next, make the refunds idempotent."
MESSAGE = "Where were we, and what is left?"
LARGE_TOKENS = 240_000


def start(rig, coral, cli, *, integrated, tokens, **options):
    (rig.project / "MEMORY.md").write_text(MEMORY)
    agent = rig.start(cli, **options, **({"window_tokens": 1_000_000} if cli == "pi" else {}))
    if integrated:
        agent.quit()
        assert coral.run("setup", "--yes", "--no-instructions").returncode == 0
        agent.launch()
    small = agent.say("Hello.").usage.prompt_tokens
    agent.grow(max(0, tokens - small))
    agent.say(LAST_REQUEST, "I will start with the ledger.")
    return agent


def go_cold(coral, agent, integrated, **settings):
    coral.configure(
        **{"auto": True, "cache_seconds": 1, "quiet_seconds": 2, "cold_tokens": 40_000} | settings
    )
    supervisor = coral.supervise()
    supervisor.wait_for(agent, cold=True, route="integration" if integrated else "keys")
    supervisor.let_rounds_pass(6)
    return supervisor


def assert_started_fresh(agent, earlier, message):
    request = agent.wait_for_turn(after=earlier)
    assert agent.requests("turn")[earlier:] == [request]
    assert agent.requests("compaction") == []
    assert request.text.count(message) == 1
    assert MEMORY in request.text
    assert LAST_REQUEST in request.text
    assert request.text.count(BULK_LINE) < 100
    assert request.usage.prompt_tokens < 35_000


@pytest.mark.parametrize(("cli", "options"), [*((cli, {}) for cli in CLIS), ("codex", {"daemon": True})])
def test_a_typed_wake(rig, coral, cli, options):
    agent = start(rig, coral, cli, integrated=True, tokens=LARGE_TOKENS, **options)
    earlier = len(agent.requests("turn"))
    go_cold(coral, agent, True, cold_tokens=128_000)
    assert len(agent.requests("turn")) == earlier
    assert "I will start with the ledger." in agent.screen()
    agent.submit(MESSAGE)
    assert_started_fresh(agent, earlier, MESSAGE)
    coral.wait_for_activity("cleared from" if cli == "codex" else "in place")


@pytest.mark.parametrize("integrated", [False, True], ids=["keys", "integrated"])
@pytest.mark.parametrize("waker", ["send", "board"])
@pytest.mark.parametrize("cli", CLIS)
def test_a_message_wakes_it(rig, coral, cli, waker, integrated):
    agent = start(rig, coral, cli, integrated=integrated, tokens=60_000)
    earlier = len(agent.requests("turn"))
    supervisor = go_cold(coral, agent, integrated)
    agent.account.expected_prompt = None
    if waker == "send":
        done = coral.run("send", agent.pane_id, MESSAGE, "--wait")
        assert done.returncode == 0, done.stderr
    else:
        supervisor.board("work").post(PERSON, "the build is red")
    assert_started_fresh(agent, earlier, MESSAGE if waker == "send" else NUDGE)


@pytest.mark.parametrize("cli", CLIS)
def test_a_warm_a_small_and_an_unarmed_agent_each_resume(rig, coral, cli):
    agent = start(rig, coral, cli, integrated=True, tokens=60_000)
    supervisor = coral.supervise()
    cold = {"auto": True, "cache_seconds": 1, "cold_tokens": 40_000}
    for change, shown in [
        ({"cache_seconds": 3600}, {"armed": True, "cache_seconds": 3600}),
        ({"cold_tokens": 128_000}, {"cache_seconds": 1, "cold": False}),
        ({"auto": False}, {"armed": False, "cold": True}),
    ]:
        coral.configure(**cold | change)
        supervisor.wait_for(agent, **shown)
        supervisor.let_rounds_pass(4)
        assert agent.say(MESSAGE).text.count(BULK_LINE) > 1000


@pytest.mark.parametrize("cli", ["claude", "codex"])  # Pi has no background tasks
def test_an_agent_with_a_background_task_resumes(rig, coral, cli):
    agent = start(rig, coral, cli, integrated=True, tokens=60_000)
    in_background = {"run_in_background": True} if cli == "claude" else {"yield_time_ms": 300}
    agent.say("Start the server.", shell("sleep 600", **in_background), "It is running.")
    coral.configure(auto=True, cache_seconds=1, cold_tokens=40_000)
    supervisor = coral.supervise()
    supervisor.wait_for(agent, lambda view: view.cache_expires_at < supervisor.fleet.time, cold=False)
    supervisor.let_rounds_pass(4)
    assert agent.say(MESSAGE).text.count(BULK_LINE) > 1000


@pytest.mark.parametrize("integrated", [False, True], ids=["keys", "integrated"])
@pytest.mark.parametrize("cli", CLIS)
def test_fresh_on_demand_keeps_what_the_preview_showed(rig, coral, cli, integrated):
    agent = start(rig, coral, cli, integrated=integrated, tokens=60_000)
    shown = coral.run("preview", agent.pane_id, "--mode", "fresh").stdout
    assert MEMORY in shown
    assert LAST_REQUEST in shown
    earlier = len(agent.requests("turn"))
    agent.account.expected_prompt = None
    done = coral.run("reset", agent.pane_id, "--mode", "fresh")
    assert done.returncode == 0, done.stderr
    if not (integrated and cli != "codex"):
        agent.wait_for_turn(after=earlier)
        earlier += 1
    agent.submit(MESSAGE)
    assert_started_fresh(agent, earlier, MESSAGE)
