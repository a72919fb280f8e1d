from pathlib import Path

from coral_tui.store.sessions import record_session, sessions_before, sessions_of_agent
from coral_tui.store.state import open_state
from harnesses.files import Transcript

A, B, C = (Transcript("pi", name, Path(name)) for name in "abc")


def test_a_session_follows_those_that_its_agent_held_earlier(tmp_path):
    state = open_state(tmp_path)
    record_session(state, "one", A, 1)
    record_session(state, "one", B, 2)
    record_session(state, "other", C, 0)
    assert (sessions_before(state, "a"), sessions_before(state, "b")) == ([], [A])
    record_session(state, "one", A, 3)
    assert (sessions_before(state, "a"), sessions_before(state, "b")) == ([B], [A])
    assert sessions_of_agent(state, "one") == [B, A]
