"""A context that was pasted into a real CLI is recognised in its transcript, and carried on."""

import time

from coral_tui.context.layout import CLOSING, OPENING
from coral_tui.paths import data_folder
from coral_tui.reset.constructing import Subject, construct
from coral_tui.reset.texts import plain

REQUEST = "Round the <cart> & its `total` to cents."


def context_of(agent):
    path = agent.transcript()
    subject = Subject(agent.cli, path.stem, str(path), str(agent.cwd), "ada", 1, "")
    return construct(subject, data_folder(), time.time()).text


def test_a_pasted_context_is_carried_and_does_not_nest(rig, agent):
    agent.run_shell("echo " + "heron " * 60)
    agent.say(REQUEST, "Up or down?")
    first = context_of(agent)
    later = rig.start(agent.cli, cwd="later")
    later.say(plain(first), "Waiting.")
    second = context_of(later)
    once = (OPENING, CLOSING, REQUEST, "Up or down?")
    assert [second.count(text) for text in once] == [1] * len(once)
    assert f"```\n{REQUEST}\n```\n\nIt is" in second
    assert "pasted_content" not in second
