"""The simulated agent, as the real adapter sees it."""

import subprocess
import sys
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coral_tui.demo.agent.keys import KeyDecoder, Paste
from coral_tui.errors import CoralError
from coral_tui.reset.executor import Executor
from coral_tui.supervisor.requests import reset_on_request
from coral_tui.supervisor.survey import Survey
from coral_tui.tmux.server import TmuxServer
from tests.demo.fake import FakeAgent
from tests.rig.tmux import PROMPT


@pytest.fixture
def find(tmux, home):
    survey = Survey(TmuxServer(str(tmux.socket)), home / "config.toml", home / "data")
    return lambda: survey.take()[0]


def wait_for_input(agent, seat, text):
    def holds():
        return seat.harness.holds_only(seat.look().reading, text)

    agent.pane.wait_for(holds, f"the input to hold {text[:40]!r}")


@pytest.mark.parametrize("size", [(100, 30), (45, 16)])
@pytest.mark.parametrize(
    ("cue", "state"),
    [
        (("grow", 300_000), "idle"),
        (("work",), "busy"),
        (("type", "half a thought"), "draft"),
        (("ask",), "dialog"),
        (("hit_limit",), "limited"),
    ],
)
def test_each_state_is_read_as_such(tmux, find, cue, state, size):
    agent = FakeAgent(tmux, context_tokens=250_000, size=size)
    agent.cue(*cue)
    view = find().view
    assert (view.state, view.link, view.refusal is None) == (state, "exact", state == "idle")
    assert "simulated" in agent.pane.screen().lower()
    assert agent.received == b""


def test_the_input_box_edits_wraps_and_collapses_pastes(tmux, find):
    agent = FakeAgent(tmux)
    seat, words, long = find().target.seat, "héllo 世界 " * 12, "line\n" * 9000
    agent.pane.type(words + "x")
    agent.pane.press("BSpace")
    agent.pane.resize(41, 20)
    agent.pane.wait_for_text("\n" + "─" * 41 + "\n❯")
    wait_for_input(agent, seat, words)

    agent.pane.press("C-u")
    agent.pane.paste(long)
    wait_for_input(agent, seat, long)
    assert "[Pasted text #1 +9000 lines]" in agent.pane.screen()
    agent.pane.press("Enter")
    agent.pane.wait_for_text("45,000 characters")
    assert agent.submitted == [long]
    assert agent.received.endswith(b"line\r\x1b[201~\r")


def compact(find, home):
    return reset_on_request(Executor(home / "data", Event()), find(), lambda: find().target, "compact")


@pytest.mark.parametrize(("compaction", "tokens_after"), [("shrinks", 23_000), ("stays", 250_000)])
def test_a_reset_compacts_it(tmux, find, home, compaction, tokens_after):
    agent = FakeAgent(tmux, context_tokens=250_000, compaction=compaction, after_compaction=[("work", 0)])
    before = find()
    assert "compacted from 250k" in compact(find, home)
    assert agent.submitted == [before.target.seat.harness.compact_line]
    agent.pane.wait_for(lambda: find().view.context_tokens)
    after = find().view
    assert after.context_tokens == pytest.approx(tokens_after, abs=100)
    assert after.cost_usd > before.view.cost_usd


def test_a_compaction_can_fail(tmux, find, home):
    FakeAgent(tmux, context_tokens=250_000, compaction="fails")
    with pytest.raises(CoralError, match="simulated request failed"):
        compact(find, home)


def test_clear_starts_a_new_transcript(tmux, find):
    agent = FakeAgent(tmux, context_tokens=250_000)
    before = agent.transcript
    agent.pane.enter("/clear")
    agent.pane.wait_for(lambda: agent.transcript != before)
    assert find().view.transcript == str(agent.transcript)
    assert before.exists()


def test_a_dialog_can_open_on_a_paste_and_enter_then_answers_it(tmux):
    agent = FakeAgent(tmux, after_paste=[("ask",)])
    agent.pane.paste("/compact")
    agent.pane.wait_for_text("Do you want to proceed?")
    assert agent.answered == []
    agent.pane.press("Enter")
    assert agent.pane.wait_for(lambda: agent.answered) == [True]
    assert agent.submitted == []


def test_a_line_sent_while_busy_waits_for_the_end_of_the_turn(tmux):
    agent = FakeAgent(tmux, context_tokens=250_000, opening=[("work",)])
    agent.pane.enter("/compact")
    agent.pane.wait_for(lambda: agent.submitted)
    assert "compact_boundary" not in agent.transcript.read_text()
    agent.cue("finish")
    agent.pane.wait_for_text("Compacted")


def test_a_slow_agent_shows_nothing_at_first(tmux):
    agent = FakeAgent(tmux, context_tokens=50_000, react_seconds=3600)
    agent.pane.enter("/compact")
    agent.pane.wait_for(lambda: agent.submitted)
    agent.change(echo_seconds=3600)
    agent.pane.type("more")
    agent.pane.wait_for(lambda: agent.received.endswith(b"more"))
    assert agent.status == "idle"
    assert "❯\xa0/compact\n" in agent.pane.screen().replace(" \n", "\n")


def test_fast_keys_can_swallow_their_enter(tmux):
    agent = FakeAgent(tmux, fast_keys_paste=True)
    agent.pane.type("/compact\rnext")
    agent.pane.wait_for_text("/compact\n  next")
    assert agent.submitted == []


def test_it_can_be_suspended_resumed_and_ended_in_a_shell(tmux, find):
    agent = FakeAgent(tmux, in_shell=True)
    agent.pane.press("C-z")
    agent.pane.wait_for_text("Stopped")
    assert find().view.state == "exited"
    agent.pane.enter("fg")
    agent.pane.wait_for(lambda: find().view.state == "idle")
    agent.cue("exit")
    agent.pane.wait_for_text(PROMPT)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\x1b\r")), st.integers(1, 9))
def test_a_paste_survives_being_cut_anywhere(text, step):
    data, decoder = f"é\x1b[A\x1b[200~{text}\x1b[201~\r".encode(), KeyDecoder()
    keys = [key for at in range(0, len(data), step) for key in decoder.feed(data[at : at + step])]
    assert keys == ["é", "\x1b[A", Paste(text), "\r"]


def test_it_needs_only_the_standard_library():
    code = "import sys, coral_tui.demo.agent.__main__; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    outside = {name for name in loaded if name[0] != "_"} - sys.stdlib_module_names - {"sitecustomize"}
    assert outside == {"coral_tui"}
