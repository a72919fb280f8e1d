"""The whole product, against each real CLI."""

import json
import shutil

import pytest

LIMIT_TOKENS = 40_000
FACT = "the-staging-port-is-48213"


def test_the_numbers_are_the_servers(agent, coral):
    supervisor = coral.supervise()
    supervisor.wait_for(agent, state="idle", context_tokens=None, harness=agent.cli)
    agent.grow(45_000)
    supervisor.wait_for(agent, state="idle", context_tokens=agent.context_tokens())
    assert coral.run("reset", agent.pane_id).returncode == 0
    agent.say("Carry on.")
    cost = pytest.approx(agent.cost_dollars(), rel=1e-6)
    supervisor.wait_for(agent, context_tokens=agent.context_tokens(), cost_usd=cost)
    seen = coral.status()[agent.pane_id]
    assert (seen["context_tokens"], seen["cost_usd"]) == (agent.context_tokens(), cost)
    assert seen["cache_seconds_left"] > 0


def test_a_key_in_the_tui_compacts_and_the_agent_recalls_what_was_dropped(rig, agent, coral):
    agent.run_shell("echo the-staging-port-is-$((48000 + 213))")
    agent.grow(45_000)
    tui = rig.open_pane("coral-tui", size=(100, 30))
    tui.wait_for_text("idle")
    tui.press("r")
    tui.wait_for_text("/compact")
    tui.press("y")
    coral.wait_for_activity("compacted from")
    agent.wait_until_idle()
    assert FACT not in agent.say("What was the port?").text

    found = agent.run_shell("coral-agent history search staging port --roles tool_result --json")
    [hit] = json.JSONDecoder().raw_decode(found[found.index('{"hits"') :])[0]["hits"]
    assert not hit["in_context"]
    assert FACT in agent.run_shell(f"coral-agent history context {hit['n']}")


def test_the_rule_waits_for_a_draft_and_for_dialogs_and_then_compacts(agent, coral):
    coral.configure(limit_tokens=LIMIT_TOKENS, quiet_seconds=1)
    agent.grow(45_000)
    supervisor = coral.supervise()

    def stays_untouched(state):
        supervisor.wait_for(agent, state=state)
        supervisor.arm("work", True)
        supervisor.wait_for(agent, armed=True, reason="held: ")
        supervisor.let_rounds_pass(6)
        assert coral.run("reset", agent.pane_id).returncode == 3
        assert "/compact" not in agent.screen()
        supervisor.arm("work", False)
        supervisor.wait_for(agent, armed=False)

    agent.draft("half a thought")
    stays_untouched("draft")
    assert "half a thought" in agent.screen()
    agent.erase_draft("half a thought")

    agent.open_picker()
    stays_untouched("dialog")
    agent.dismiss_dialog()

    agent.raise_dialog()
    stays_untouched("dialog")
    assert agent.shows_dialog()
    assert not agent.was_approved()
    agent.dismiss_dialog()
    assert agent.requests("compaction") == []

    supervisor.arm("work", True)
    coral.wait_for_activity("compacted from")
    assert agent.requests("compaction")
    agent.wait_until_idle()
    assert agent.say("Carry on.").usage.prompt_tokens < LIMIT_TOKENS


def test_history_follows_an_agent_through_a_clear(agent, coral):
    supervisor = coral.supervise()
    agent.say("Remember the code word marmalade.")
    before = supervisor.wait_for(agent, context_tokens=agent.context_tokens())
    agent.submit("/new" if agent.cli == "pi" else "/clear")
    supervisor.wait_for(agent, context_tokens=None, state="idle")
    assert "marmalade" not in agent.say("Hello again.").text
    after = supervisor.wait_for(agent, context_tokens=agent.context_tokens())
    assert after.session_id != before.session_id
    assert "marmalade" in agent.run_shell("coral-agent history search code word")


def test_two_agents_on_codexs_daemon_are_compacted_apart(rig, coral):
    coral.configure(auto=True, limit_tokens=LIMIT_TOKENS, quiet_seconds=1)
    large, small = rig.start("codex", daemon=True), rig.start("codex", daemon=True)
    small.say("Tidy the changelog, please.", "The changelog is tidy.")
    large.grow(45_000)
    supervisor = coral.supervise()
    coral.wait_for_activity("compacted from")
    supervisor.wait_for(small, context_tokens=small.context_tokens())
    assert (len(large.requests("compaction")), len(small.requests("compaction"))) == (1, 0)


def test_claude_is_reset_in_a_small_pane_or_left_untouched(rig, coral):
    agent = rig.start("claude")
    for size, code in (((80, 11), 0), ((50, 14), 0), ((40, 16), 3), ((80, 8), 3)):
        agent.resize(120, 36)
        agent.say("Hello.")
        agent.say("Hello again.")
        agent.resize(*size)
        agent.wait_for(lambda: coral.status()[agent.pane_id]["state"] == "idle")
        done = coral.run("reset", agent.pane_id)
        assert done.returncode == code, done.stderr
        assert code == 0 or "too small" in done.stderr


def test_claude_is_found_through_a_link_with_another_name(rig, coral):
    agent = rig.start("claude")
    agent.quit()
    (rig.home / "cc").symlink_to(shutil.which("claude"))
    agent.enter("~/cc")
    coral.supervise().wait_for(agent, state="idle", harness="claude")
