"""An agent's place in its team: a sign for its row, and the same sign with words for its details."""

from typing import NamedTuple

from textual.content import Content

from coral_tui import wording
from coral_tui.supervisor.fleet import AgentView
from coral_tui.tui.text import dotted, hint, line
from coral_tui.tui.themes import MUTED


class Mark(NamedTuple):
    sign: str
    style: str
    meaning: str


ORCHESTRATOR = Mark("★", "$text-accent", "the team's orchestrator")
TASK = Mark("▸", "$text-success", "has claimed a task")
UNREAD = Mark("@", "$text-warning", "has unread messages on the board")
WAITING = Mark("»", "$text-secondary", "a message waits to be typed to it")
SNOOZED = Mark("z", f"italic {MUTED}", "snoozed: left alone for a while")
EXCLUDED = Mark("⊘", MUTED, "excluded: never typed to automatically")
COLD = Mark("✱", "$text-secondary", "cold: wakes from a constructed context")
ALL = ORCHESTRATOR, TASK, UNREAD, WAITING, SNOOZED, EXCLUDED, COLD


def _held(agent: AgentView, now: float) -> list[tuple[Mark, str]]:
    snooze_seconds = (agent.snoozed_until or 0) - now
    marks = (
        (agent.orchestrator, ORCHESTRATOR, "orchestrator"),
        (agent.cold, COLD, COLD.meaning),
        (agent.excluded, EXCLUDED, "excluded"),
        (snooze_seconds > 0, SNOOZED, f"snoozed for {wording.duration(snooze_seconds)}"),
        (agent.unread_messages, UNREAD, f"{agent.unread_messages} unread"),
        (agent.task, TASK, f"task: {agent.task}"),
    )
    return [(mark, words) for held, mark, words in marks if held]


def signs(agent: AgentView, now: float) -> Content:
    counts = {UNREAD: agent.unread_messages, WAITING: len(agent.waiting_messages)}
    held = [mark for mark, _ in _held(agent, now)] + [WAITING] * bool(agent.waiting_messages)
    return Content(" ").join(line(f"{mark.sign}{counts.get(mark, '')}", mark.style) for mark in held)


def in_words(agent: AgentView, now: float) -> Content:
    lines = [dotted(*(line(f"{mark.sign} {words}", mark.style) for mark, words in _held(agent, now)))]
    if waiting := agent.waiting_messages:
        count = line(f"{WAITING.sign} {wording.counted(len(waiting), 'message')} waiting", WAITING.style)
        lines.append(dotted(count, hint("unsend", "cancels"), *(line(f"“{text}”") for text in waiting)))
    return Content("\n").join(filter(None, lines))
