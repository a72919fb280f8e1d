"""The rig itself, against each real CLI."""

import json

import psutil
import pytest

from tests.rig.model.replies import Failure, Held, Reply, UsageLimit, shell
from tests.rig.tmux import is_alive

pytestmark = pytest.mark.real_cli


def test_turns_reach_the_server_and_hit_its_cache_until_it_expires(rig, agent):
    first = agent.say("What is the password?", Reply("It is swordfish.", thinking="Let me recall."))
    assert "What is the password?" in first.new_text
    assert first.usage.cache_read == 0
    agent.wait_for_text("It is swordfish.")

    second = agent.say("Say it again.", lambda request: f"Seen {request.text.count('swordfish')} time.")
    assert second.reply.text == "Seen 1 time."
    assert second.usage.cache_read >= 0.95 * first.usage.prompt_tokens
    assert second.usage.prompt_tokens == pytest.approx(len(second.raw) / 4, rel=0.25)

    rig.server.advance(3601)
    assert agent.say("Still there?").usage.cache_read == 0
    assert len(agent.requests("turn")) == 3
    assert agent.cost_dollars() > 0


def test_the_shell_tool_runs_commands_and_finds_coral_agent(agent):
    result = agent.run_shell("echo $((6 * 7)); command -v coral-agent")
    assert "42" in result
    assert "bin/coral-agent" in result


def test_compaction_sheds_the_bulk(agent):
    small = agent.say("Hello.").usage.prompt_tokens
    large = agent.grow(60_000).usage.prompt_tokens
    assert large - small == pytest.approx(60_000, rel=0.1)

    agent.always("The code word is marmalade.", kind="compaction")
    agent.compact()
    after = agent.say("Carry on.")
    assert "The code word is marmalade." in after.text
    assert after.usage.prompt_tokens < large - 30_000


def test_a_failed_compaction_leaves_the_context_whole(agent):
    large = agent.grow(30_000).usage.prompt_tokens
    agent.always(Failure("No summary today"), kind="compaction")
    agent.submit("/compact")
    agent.wait_for_text("No summary today")
    agent.wait_until_idle()
    assert agent.say("Carry on.").usage.prompt_tokens > large


def test_a_held_reply_keeps_the_agent_busy(agent):
    held = Held("Finished at last.")
    agent.submit("Take your time.", held)
    held.wait_until_asked()
    agent.wait_for(lambda: not agent.is_idle(), "a busy agent")
    held.release()
    assert agent.wait_for_turn().reply.text == "Finished at last."


def test_errors_reach_the_screen_and_cost_nothing(agent):
    agent.say("Try this.", Failure("No such luck"))
    agent.wait_for_text("No such luck")
    assert agent.say("Try that.", UsageLimit()).status == 429
    agent.wait_for_text("usage limit")
    assert agent.cost_dollars() == 0


def test_drafts_and_dialogs(agent):
    agent.draft("half a thought")
    agent.erase_draft("half a thought")
    agent.open_picker()
    agent.dismiss_dialog()
    assert agent.requests("turn") == []

    agent.raise_dialog()
    assert not agent.was_approved()
    agent.approve()
    assert len(agent.wait_for_turn().tool_results) == 1


@pytest.mark.parametrize(
    ("cli", "resume"), [("claude", ["--continue"]), ("codex", ["resume", "--last"]), ("pi", ["--continue"])]
)
def test_a_custom_config_directory_and_a_resume(rig, cli, resume):
    agent = rig.start(cli, config_dir="elsewhere")
    agent.say("Remember the heron.")
    assert agent.transcript().is_relative_to(rig.home / "elsewhere")
    agent.quit()
    agent.launch(*resume)
    assert "Remember the heron." in agent.say("Which bird?").text


def test_the_servers_bill_equals_pis_own(rig):
    agent = rig.start("pi")
    agent.grow(30_000)
    agent.compact()
    entries = [json.loads(line) for line in agent.transcript().read_text().splitlines()]
    usages = [entry.get("message", entry).get("usage") for entry in entries]
    assert sum(usage["cost"]["total"] for usage in usages if usage) == pytest.approx(agent.cost_dollars())


def test_a_claude_subscription_writes_to_the_one_hour_cache(rig):
    agent = rig.start("claude", subscription=True)
    first = agent.say("Hello.").usage
    assert first.cache_write_1h > 0.9 * first.prompt_tokens
    rig.server.advance(3000)
    assert agent.say("Hello again.").usage.cache_read >= first.cache_write_1h


def test_codex_cannot_write_to_the_home_from_its_sandbox(rig):
    rig.start("codex").run_shell("touch inside ~/outside")
    assert (rig.project / "inside").exists()
    assert not (rig.home / "outside").exists()


def test_panes_of_one_codex_daemon_are_told_apart_and_the_daemon_is_ended(rig):
    first, second = rig.start("codex", daemon=True), rig.start("codex", daemon=True)
    first.script("For the first.")
    assert "from-two" in second.say("I am two.", shell("echo from-two")).tool_results[-1]
    assert first.say("I am one.").reply.text == "For the first."
    assert first.transcript() != second.transcript()

    descendants = psutil.Process(first.pid).children(recursive=True)
    daemons = [process for process in descendants if is_alive(process) and "app-server" in process.cmdline()]
    assert daemons
    first.close()
    second.close()
    first.clean_up()
    assert not any(map(is_alive, daemons))


def test_commands_run_with_the_rigs_home_and_tmux(rig):
    rig.write_settings("# mine\n")
    pane = rig.open_pane("cat", ".config/coral-tui/config.toml")
    pane.wait_for_text("# mine")
    assert rig.run("tmux", "list-panes", "-a", "-F", "#{pane_id}").stdout.split() == [pane.pane_id]
    process = rig.spawn("printenv", "HOME")
    assert process.wait() == 0
    assert process.log.read_text().strip() == str(rig.home)
