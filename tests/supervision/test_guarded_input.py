"""tmux itself must withhold input when the pane has changed since we looked."""

import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from coral_tui.tmux.guarded import enter_if_unchanged, paste_if_unchanged
from coral_tui.tmux.panes import look, look_at
from coral_tui.tmux.server import TmuxServer
from harnesses.screen import Screen
from tests.product import person_at
from tests.rig.waiting import wait_for

SERVER = TmuxServer()


@pytest.fixture
def recorder(tmux, home):
    """A pane that draws nothing for what it receives, and keeps it in `.file`."""
    pane = tmux.new_pane(["sh", "-c", "stty raw -echo; printf 'ready> '; exec cat > received"])
    pane.file = home / "received"
    pane.wait_for(lambda: pane.show("#{pane_current_command}") == "cat" and "ready>" in pane.screen())
    return pane


def seen(pane):
    snapshot = look_at(SERVER, pane.pane_id)
    facts, ansi = snapshot.panes[pane.pane_id], snapshot.captures[pane.pane_id]
    screen = Screen(harness="", width=0, height=0, cursor_x=0, cursor_y=0, cursor_visible=True, ansi=ansi)
    return facts, screen.lines[facts.cursor_y]


def draw(pane, text):
    with open(pane.show("#{pane_tty}"), "w", encoding="utf-8") as terminal:
        terminal.write(text)


def test_a_large_paste_arrives_whole_and_leaves_no_buffer(tmux, recorder):
    text = "-" + "naïve #{pid} $(touch X) 'a' \"b\" " * 1300 + ";"
    assert paste_if_unchanged(SERVER, *seen(recorder), text)
    assert enter_if_unchanged(SERVER, *seen(recorder))
    wait_for(lambda: recorder.file.read_bytes() == text.encode() + b"\r")
    assert tmux.run("list-buffers") == ""


@pytest.mark.parametrize(
    "change",
    [
        lambda pane: pane.command("copy-mode"),
        lambda pane: pane.command("set-option", "-w", "synchronize-panes", "on"),
        lambda pane: pane.resize(70, 20),
        lambda pane: pane.command("select-pane", "-T", "⠋ working"),
        lambda pane: (draw(pane, "x"), pane.wait_for_text("ready> x")),
        lambda pane: (draw(pane, "\rallow? "), pane.wait_for_text("allow?")),
    ],
    ids=["copy mode", "synchronized", "resized", "title", "cursor", "same cursor, other text"],
)
def test_nothing_is_sent_to_a_pane_that_has_changed(tmux, recorder, change):
    before = seen(recorder)
    change(recorder)
    assert not paste_if_unchanged(SERVER, *before, "hello")
    assert not enter_if_unchanged(SERVER, *before)
    assert tmux.run("list-buffers") == ""
    assert recorder.file.read_bytes() == b""


@pytest.mark.parametrize("grouped", [False, True])
def test_a_key_that_is_not_drawn_yet_stops_the_enter(tmux, recorder, grouped):
    session = recorder.show("#{session_name}")
    if grouped:
        tmux.run("new-session", "-d", "-t", session, "-s", session := "view")
    with person_at(recorder, session) as press:
        wait_for(lambda: time.time() - look(SERVER).keyed_at[recorder.pane_id] > 2)
        before = seen(recorder)
        press("y")
        wait_for(lambda: recorder.file.read_bytes() == b"y")
        assert not enter_if_unchanged(SERVER, *before)


def test_input_for_a_closed_pane_reaches_no_other(tmux, recorder):
    other = tmux.shell(session=recorder.show("#{session_name}"))
    before = seen(other)
    other.close()
    assert not paste_if_unchanged(SERVER, *before, "hello")
    assert recorder.file.read_bytes() == b""


@settings(max_examples=25)
@example("Fix #[derive] [[x]")
@given(st.text("ab1 #{},;:[]()*?.^$\\'\"%~❯\u00a0漢é🙂", max_size=30))
def test_no_row_or_title_confuses_the_guard(recorder, text):
    draw(recorder, f"\r\x1b[K>{text}<\x1b]2;{text}\x07\x1b[K")
    recorder.wait_for(lambda: recorder.show("#{pane_title}") == text and f">{text}<" in recorder.screen())
    assert enter_if_unchanged(SERVER, *seen(recorder))


def test_a_look_survives_a_pane_that_has_gone(tmux, recorder):
    snapshot = look(SERVER, ["%99", recorder.pane_id])
    assert list(snapshot.captures) == [recorder.pane_id]
