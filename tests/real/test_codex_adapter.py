"""The Codex adapter against the real CLI, embedded and with its daemon."""

from pathlib import Path

import psutil
import pytest

from harnesses.codex.adapter import HARNESS
from harnesses.contract import Process, Sighting
from harnesses.conversation import Follower
from harnesses.screen import Screen
from tests.rig.model.replies import Held, shell

NUMBERS = ("pane_width", "pane_height", "cursor_x", "cursor_y", "cursor_flag")


def screen_of(agent):
    *numbers, title = agent.show(" ".join(f"#{{{name}}}" for name in (*NUMBERS, "pane_title"))).split(" ", 5)
    width, height, x, y, visible = map(int, numbers)
    where = {"cursor_x": x, "cursor_y": y, "cursor_visible": bool(visible)}
    return Screen(
        harness="codex", width=width, height=height, title=title, ansi=agent.screen(styled=True), **where
    )


def process_of(agent):
    family = psutil.Process(agent.pane_pid).children(recursive=True)
    found = []
    for member in family:
        try:
            found += [member] if HARNESS.recognises(member.name(), member.cmdline()) else []
        except psutil.NoSuchProcess:
            continue
    # A child that has forked but not yet run its own program looks like its parent.
    (tui,) = [member for member in found if member.parent() not in found]
    facts = (tui.pid, tui.create_time(), tui.name(), tuple(tui.cmdline()), Path(tui.cwd()), tui.environ())
    return Process(*facts, lambda: [Path(file.path) for file in tui.open_files()])


def look(transcript):
    follower = Follower(HARNESS.files, transcript.path)
    follower.refresh()
    return follower.conversation


class Watcher:
    def __init__(self, *agents):
        self.agents, self.links = agents, [None] * len(agents)

    def expect(self, *wanted):
        """Each pane's path or certainty, both for one who has been watching and for one who has just come."""

        def agrees():
            seen = [(process_of(agent), screen_of(agent)) for agent in self.agents]
            known = [Sighting(*pane, previous) for pane, previous in zip(seen, self.links, strict=True)]
            self.links = HARNESS.link(known, look)
            links = self.links + HARNESS.link([Sighting(*pane) for pane in seen], look)
            return [link.transcript.path if link.transcript else link.certainty for link in links] == [
                *wanted
            ] * 2

        self.agents[0].wait_for(agrees, f"the links {wanted}", timeout=15)


def reading_of(agent, state):
    def reading():
        now = HARNESS.classify(screen_of(agent))
        return now if now.state == state else None

    return agent.wait_for(reading, f"the state {state}")


@pytest.mark.parametrize("daemon", [False, True], ids=["embedded", "daemon"])
def test_two_agents_in_one_folder_through_clear_fork_and_resume(rig, daemon):
    one, two = (rig.start("codex", daemon=daemon, config_dir="elsewhere") for _ in range(2))
    watcher = Watcher(one, two)
    watcher.expect("fresh", "fresh")

    one.say("Mend the tokenizer.", "The tokenizer is mended.")
    first = one.transcript()
    watcher.expect(first, "fresh")
    two.say("Write the changelog.", "The changelog is written.")
    other = two.transcript()
    watcher.expect(first, other)

    one.submit("/clear")
    watcher.expect("fresh", other)
    one.say("Profile the start-up.", "Imports take most of it.")
    second = one.transcript()
    watcher.expect(second, other)

    one.submit("/fork")
    one.wait_for_text("Fork created")
    (fork,) = set(one.config_dir.rglob("rollout-*")) - {first, second, other}
    watcher.expect(fork, other)
    assert HARNESS.files.predecessor(watcher.links[0].transcript).path == second
    one.say("Try lazy imports.", "That halves it.")
    watcher.expect(fork, other)

    one.quit()
    one.launch("resume", first.stem[-36:])
    watcher.links[0] = None
    watcher.expect(first, other)
    two.submit("/rename Changelog")
    two.wait_for(lambda: "Changelog" in two.show("#{pane_title}"), "the new name")
    two.press("C-l")
    two.wait_for_text("changelog is written", gone=True)
    watcher.expect(first, other)


@pytest.mark.parametrize("args", [(), ("--no-alt-screen",)], ids=["fullscreen", "inline"])
def test_a_paste_is_seen_whole_and_alone_at_any_width(rig, args):
    agent = rig.start("codex", args=args)
    agent.say("Hello.", "Hello to you.")
    prose = "Keep the open tasks, and the reasons for each recent decision. " * 3 + "Then stop."
    for width in (40, 160):
        agent.resize(width, 30)
        for text in ("/compact", "/clear", prose, "é long line\n" * 400 + "End."):
            assert reading_of(agent, "idle").safe_to_type
            agent.paste(text)
            agent.wait_for(lambda text=text: HARNESS.holds_only(HARNESS.classify(screen_of(agent)), text))
            agent.press("C-c")
    for draft, text in (("my draft", "/compact"), ("  ", "/compact"), ("", "see @READ"), ("", "/co")):
        reading_of(agent, "idle")
        agent.paste(draft + text)
        agent.wait_for_text("› " + draft + text)
        assert not HARNESS.holds_only(reading_of(agent, "draft"), text)
        agent.press("C-c")


def test_a_turn_is_seen_with_no_title_status_line_or_animation(rig):
    settings = ("tui.terminal_title=[]", 'tui.status_line=["model"]', "tui.animations=false")
    agent = rig.start("codex", args=[word for setting in settings for word in ("-c", setting)])
    held = Held("• Working (3s • esc to interrupt)")
    agent.submit("Take your time.", held)
    held.wait_until_asked()
    reading_of(agent, "busy")
    agent.draft("/compact")
    assert HARNESS.classify(screen_of(agent)).input_text is None
    held.release()
    assert HARNESS.holds_only(reading_of(agent, "draft"), "/compact")


def test_compact_can_be_pasted_in_vim_normal_mode(rig):
    agent = rig.start("codex")
    agent.say("Hello.", "Hello to you.")
    agent.submit("/vim")
    agent.wait_for_text("NORMAL")
    assert reading_of(agent, "idle").safe_to_type
    agent.compact()
    assert b'"type":"compacted"' in agent.transcript().read_bytes()


def test_the_sandboxed_shell_finds_its_own_rollout(rig):
    agent = rig.start("codex", config_dir="elsewhere")
    program = "import os; from harnesses.codex.files import FILES; print(FILES.of_caller(os.environ).path)"
    result = agent.say("Look.", shell(f"python -c '{program}'"), "Found.").tool_results[-1]
    assert str(agent.transcript()) in result
