"""The Claude Code adapter against the real CLI."""

import shlex
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from harnesses.claude.adapter import HARNESS
from harnesses.contract import Process, Sighting
from harnesses.conversation import Follower
from harnesses.screen import Screen
from tests.rig.clis.config import add_defaults
from tests.rig.model.replies import Failure, Held, shell, tool
from tests.rig.waiting import wait_for

LAYOUTS = {"fullscreen": {}, "inline": {"CLAUDE_CODE_NO_FLICKER": "0"}}


def process_of(agent):
    found = psutil.Process(agent.pid)
    argv = tuple(found.cmdline())
    return Process(found.pid, found.create_time(), found.name(), argv, Path(found.cwd()), found.environ())


def screen_of(agent):
    numbers = agent.show("#{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{cursor_flag}").split()
    fields = dict(zip(["width", "height", "cursor_x", "cursor_y", "cursor_visible"], numbers, strict=True))
    status, waiting_for = HARNESS.reported_status(process_of(agent))
    return Screen(
        harness="claude",
        ansi=agent.screen(styled=True),
        pid_status=status,
        pid_waiting_for=waiting_for,
        **{name: int(value) for name, value in fields.items()},
    )


def read(agent):
    return HARNESS.classify(screen_of(agent))


def look(transcript):
    follower = Follower(HARNESS.files, transcript.path)
    follower.refresh()
    assert follower.cursor.unreadable_lines == 0
    return follower.conversation


def links(*agents):
    return HARNESS.link([Sighting(process_of(agent), screen_of(agent)) for agent in agents], look)


def transcript_of(agent):
    return links(agent)[0].transcript


def conversation_of(agent):
    return look(transcript_of(agent))


def wait_until_safe(agent):
    agent.wait_for(lambda: read(agent).safe_to_type, "a safe screen")


def paste_and_check(agent, text):
    agent.paste(text)
    agent.wait_for(lambda: HARNESS.holds_only(read(agent), text), "the input to hold only our text")


def compact(agent):
    paste_and_check(agent, HARNESS.compact_line)
    agent.press("Enter")
    agent.wait_for(lambda: conversation_of(agent).compactions, "a compaction")
    wait_until_safe(agent)


def clear(agent):
    before = transcript_of(agent)
    wait_until_safe(agent)
    paste_and_check(agent, HARNESS.clear_line)
    agent.press("Enter")
    agent.wait_for(lambda: (now := transcript_of(agent)) != before and now.path.exists(), "a new session")
    return transcript_of(agent)


def predecessor_of(transcript):
    """The CLI writes the evidence up to a tenth of a second after it opens the new session."""
    return wait_for(lambda: HARNESS.files.predecessor(transcript), "a predecessor")


def test_two_agents_in_one_directory_keep_their_own_sessions_through_clears(rig):
    first, second = agents = rig.start("claude"), rig.start("claude")
    assert HARNESS.recognises(process_of(first).name, process_of(first).argv)
    fresh = links(*agents)
    assert [link.certainty for link in fresh] == ["fresh", "fresh"]
    for agent in agents:
        agent.say(f"I am {agent.name}.")
    assert [link.transcript.path for link in fresh] == [agent.transcript() for agent in agents]
    assert [link.certainty for link in links(*agents)] == ["exact", "exact"]

    old = [link.transcript for link in fresh]
    new = [clear(second), clear(first)][::-1]
    assert [link.transcript for link in links(*agents)] == new
    assert [predecessor_of(transcript) for transcript in new] == old
    assert predecessor_of(clear(first)) == new[0]
    assert not conversation_of(first).turn_open


def test_a_resume_a_fork_and_a_custom_config_directory(rig):
    agent = rig.start("claude", config_dir="elsewhere")
    agent.say("Remember the heron.")
    original = transcript_of(agent)
    assert original.path.is_relative_to(rig.home / "elsewhere")
    variables = dict(line.partition("=")[::2] for line in agent.run_shell("env").splitlines())
    assert HARNESS.files.of_caller(variables) == original

    first_clear = clear(agent)
    agent.submit(f"/resume {original.session_id}")
    agent.wait_for_text("Remember the heron.")
    agent.wait_for(lambda: transcript_of(agent) == original, "the link to go back")
    assert predecessor_of(clear(agent)) == original
    agent.quit()

    agent.launch("--resume", original.session_id)
    assert transcript_of(agent) == original
    agent.say("Which bird?")
    assert predecessor_of(clear(agent)) == original
    assert predecessor_of(first_clear) == original
    agent.quit()

    agent.launch("--resume", original.session_id, "--fork-session")
    agent.say("And again?")
    assert transcript_of(agent).path == agent.transcript() != original.path
    fork = transcript_of(agent)
    assert predecessor_of(fork) == original
    agent.submit("/branch")
    agent.wait_for(lambda: transcript_of(agent) != fork, "a branch")
    assert predecessor_of(transcript_of(agent)) == fork
    assert HARNESS.files.predecessor(original) is None


@pytest.mark.parametrize(
    "cwd", ["my_app.v2 [é] 🐠", "/".join(["a-long-folder-name" * 4] * 4)], ids=["odd", "long"]
)
def test_a_fresh_session_names_its_file_in_any_directory(rig, cwd):
    agent = rig.start("claude", cwd=cwd)
    expected = transcript_of(agent)
    agent.say("Hello.")
    assert expected.path == agent.transcript()


@pytest.mark.parametrize("width", [40, 160])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_our_pastes_are_seen_alone_in_the_input_and_run(rig, layout, width):
    agent = rig.start("claude", env=LAYOUTS[layout], size=(width, 30))
    agent.say("Hello.")
    agent.say("Again.")
    wait_until_safe(agent)
    compact(agent)
    assert "coral-agent history search" in agent.requests("compaction")[-1].text
    assert not conversation_of(agent).turn_open
    clear(agent)

    for text in ("word " * 200, "one\ntwo\nthree\nfour"):
        wait_until_safe(agent)
        paste_and_check(agent, text)
        earlier = len(agent.requests("turn"))
        agent.press("Enter")
        agent.wait_for_turn(after=earlier)
    agent.draft("mine")
    agent.paste(HARNESS.clear_line)
    agent.wait_for_text("mine/clear")
    assert not HARNESS.holds_only(read(agent), HARNESS.clear_line)


def test_vim_normal_mode_looks_idle_and_a_paste_there_is_harmless(rig):
    add_defaults(rig.folder(".claude") / "settings.json", {"editorMode": "vim"})
    agent = rig.start("claude")
    agent.say("Hello.")
    agent.say("Again.")
    agent.wait_for_text("-- INSERT --")
    agent.press("Escape")
    agent.wait_for_text("-- INSERT --", gone=True)
    wait_until_safe(agent)
    compact(agent)
    assert HARNESS.compact_line.removeprefix("/compact ") in agent.requests("compaction")[-1].text
    assert len(agent.requests("turn")) == 2


def test_a_draft_of_spaces_that_a_status_line_hides_is_harmless(rig):
    status_line = {"type": "command", "command": "echo my status"}
    add_defaults(rig.folder(".claude") / "settings.json", {"statusLine": status_line})
    agent = rig.start("claude")
    agent.say("Hello.")
    agent.say("Again.")
    agent.wait_for_text("my status")
    agent.type("   ")
    agent.wait_for(lambda: read(agent).state == "draft", "a draft")
    agent.press("Home")
    wait_until_safe(agent)
    compact(agent)
    assert len(agent.requests("turn")) == 2


@pytest.mark.parametrize("theme", ["dark", "light", "dark-ansi", "light-daltonized", "no colour"])
def test_each_theme_is_read_from_the_screen_alone(rig, theme):
    def bare_reading():
        return HARNESS.classify(replace(screen_of(agent), pid_status=None, pid_waiting_for=None))

    def wait_for_state(state):
        agent.wait_for(lambda: bare_reading().state == state, state)

    if theme != "no colour":
        add_defaults(rig.folder(".claude") / "settings.json", {"theme": theme})
    agent = rig.start("claude", env={"NO_COLOR": "1"} if theme == "no colour" else {"COLORTERM": "truecolor"})
    wait_for_state("idle")
    agent.submit("/color red")
    wait_for_state("idle")
    agent.submit("Take your time.", held := Held())
    held.wait_until_asked()
    agent.draft("a draft")
    wait_for_state("busy")
    assert bare_reading().input_text is None
    held.release()
    wait_for_state("draft")
    agent.press("Home")
    agent.wait_for(lambda: screen_of(agent).cursor_x == 2, "the caret to move")
    assert bare_reading().state == "draft"
    agent.erase_draft("a draft")
    wait_for_state("idle")
    agent.raise_dialog()
    wait_for_state("dialog")


def test_background_work_and_schedules_are_paired_with_their_ends(rig):
    def wait_for_tasks(*kinds):
        tasks = lambda: list(conversation_of(agent).tasks.values())  # noqa: E731
        agent.wait_for(lambda: [task.kind for task in tasks()] == list(kinds), f"the tasks {kinds}")
        return tasks()

    agent = rig.start("claude")
    flag = rig.home / "flag"
    waiting = f"until [ -e {shlex.quote(str(flag))} ]; do sleep 0.1; done"
    agent.say("Wait for it.", shell(waiting, run_in_background=True))
    wait_for_tasks("shell")
    assert not read(agent).safe_to_type
    flag.touch()
    wait_for_tasks()
    wait_until_safe(agent)

    agent.say("Start another.", shell("sleep 600", run_in_background=True))
    (task,) = wait_for_tasks("shell")
    agent.say("Stop it.", tool("TaskStop", task_id=task.task_id))
    wait_for_tasks()

    agent.say("Check later.", tool("CronCreate", cron="0 0 1 1 *", prompt="Check.", recurring=False))
    (task,) = wait_for_tasks("schedule")
    assert task.ends_at
    agent.say("Never mind.", tool("CronDelete", id=task.task_id))
    wait_for_tasks()


def test_a_failed_compaction_is_recorded_and_leaves_no_turn_open(rig):
    agent = rig.start("claude")
    agent.say("Hello.")
    agent.say("Again.")
    agent.always(Failure("No summary today"), kind="compaction")
    agent.submit(HARNESS.compact_line)
    _, message = agent.wait_for(lambda: conversation_of(agent).compaction_failure, "the failure")
    assert "No summary today" in message
    assert not conversation_of(agent).turn_open
    assert conversation_of(agent).context_tokens == agent.context_tokens()
