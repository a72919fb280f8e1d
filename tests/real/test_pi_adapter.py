"""The Pi adapter against the real CLI."""

import json

import pytest

from coral_tui.processes import ProcessTree
from coral_tui.seat import Seat
from coral_tui.tmux.server import TmuxServer
from harnesses.contract import Sighting
from harnesses.pi.adapter import HARNESS
from harnesses.pi.files import FILES
from tests.harnesses.pi.sessions import follow
from tests.rig.model.replies import shell


def sight(agent):
    harness, process = ProcessTree().find_agent(agent.pane_pid, [HARNESS])
    server = TmuxServer(str(agent.tmux.socket))
    return process, Seat(server, int(agent.show("#{pid}")), agent.pane_id, harness, process).look()


def reading(agent):
    return sight(agent)[1].reading


class Links:
    """Links panes time after time, as the supervisor does."""

    def __init__(self):
        self.last = {}

    def expect(self, expected):
        """Wait until each agent has its path, or its certainty where it should have no file."""

        def settled():
            seen = {agent: sight(agent) for agent in expected}
            sightings = [
                Sighting(process, now.screen, self.last.get(agent)) for agent, (process, now) in seen.items()
            ]
            links = HARNESS.link(sightings, lambda transcript: follow(transcript.path))
            self.last = dict(zip(expected, links, strict=True))
            found = [link.transcript.path if link.transcript else link.certainty for link in links]
            return found == list(expected.values())

        next(iter(expected)).wait_for(settled, f"the links {list(expected.values())}")


def test_two_agents_through_a_dialog_a_clear_a_clone_and_a_resume(rig):
    one, two, links = rig.start("pi"), rig.start("pi", size=(30, 20)), Links()
    links.expect({one: "fresh", two: "fresh"})
    one.say("Fix the parser.")
    first = one.transcript()
    links.expect({one: first, two: "fresh"})
    two.say("Write the manual.")
    other = two.transcript()
    one.open_picker()
    Links().expect({one: first, two: other})
    one.dismiss_dialog()

    one.submit("/new")
    one.wait_for_text("New session started")
    links.expect({one: "fresh", two: other})
    one.say("Rename the module.")
    second = one.transcript()
    links.expect({one: second, two: other})

    one.submit("/clone")
    one.wait_for_text("Cloned to new session")
    (clone,) = set(first.parent.iterdir()) - {first, second, other}
    links.expect({one: clone, two: other})
    assert FILES.predecessor(links.last[one].transcript).path == second
    assert follow(clone).requests.keys() == follow(second).requests.keys()

    one.quit()
    one.launch("--session", first)
    Links().expect({one: first, two: other})
    one.submit("/resume")
    one.wait_for_text("Write the manual")
    assert reading(one).state == "dialog"


@pytest.mark.parametrize("env", [{}, {"PI_CODING_AGENT_SESSION_DIR": "~/flat"}], ids=["agent", "sessions"])
def test_custom_folders_and_continuing(rig, env):
    agent = rig.start("pi", config_dir="elsewhere", env=env)
    variables = agent.run_shell("env | grep ^PI_SESSION")
    transcript = FILES.of_caller(dict(line.split("=", 1) for line in variables.strip().splitlines()))
    assert transcript.path == agent.transcript()
    assert list(FILES.on_disk(sight(agent)[0].environ)) == [transcript]
    agent.quit()
    agent.launch("-c")
    Links().expect({agent: transcript.path})
    assert follow(transcript.path).context_tokens == agent.context_tokens()


@pytest.mark.parametrize(
    ("size", "settings"),
    [
        ((24, 20), {}),
        ((200, 50), {"theme": "light"}),
        ((80, 24), {"tuiMode": "regular", "editorPaddingX": 2, "outputPad": 0}),
    ],
    ids=["narrow", "wide", "inline and padded"],
)
def test_a_paste_is_seen_alone_and_a_refused_compaction_is_read(rig, size, settings):
    (rig.folder(".pi/agent") / "settings.json").write_text(json.dumps(settings))
    agent = rig.start("pi", size=size)
    for text in ("Please carry on with the task that you had.", "line\n" * 30 + "end", "é😀\t" * 400 + "end"):
        agent.wait_for(lambda: reading(agent).safe_to_type)
        agent.paste(text)
        agent.wait_for(lambda text=text: HARNESS.holds_only(reading(agent), text))
        agent.type("x")
        agent.wait_for(lambda: (reading(agent).input_text or "").endswith("x"))
        assert not HARNESS.holds_only(reading(agent), text)
        sent = len(agent.requests("turn"))
        agent.press("Enter")
        agent.wait_for_turn(after=sent)
    agent.paste(HARNESS.compact_line)
    agent.wait_for(lambda: HARNESS.holds_only(reading(agent), HARNESS.compact_line))
    agent.press("Enter")
    assert "Nothing to compact" in agent.wait_for(lambda: HARNESS.compaction_error(sight(agent)[1].screen))
    agent.submit("!sleep 600")
    agent.wait_for(lambda: reading(agent).state == "busy")


def test_spaces_behind_the_cursor_look_idle_and_do_no_harm(rig):
    agent = rig.start("pi")
    agent.grow(30_000)
    turns = len(agent.requests("turn"))
    agent.type("   ")
    agent.wait_for(lambda: reading(agent).state == "draft")
    agent.press("Home")
    agent.wait_for(lambda: reading(agent).safe_to_type)
    agent.compact()
    assert len(agent.requests("turn")) == turns
    Links().expect({agent: agent.transcript()})
    conversation = follow(agent.transcript())
    assert (len(conversation.compactions), conversation.context_tokens) == (1, None)


def test_interrupting_a_tool_ends_the_turn(rig):
    agent = rig.start("pi")
    agent.submit("Wait a while.", shell("touch begun; sleep 600"))
    agent.wait_for((agent.cwd / "begun").exists)
    assert follow(agent.transcript()).turn_open
    agent.press("Escape")
    agent.wait_for(lambda: reading(agent).safe_to_type and not follow(agent.transcript()).turn_open)
