"""How a hit of a history search is worded, and how the words that were searched for are marked."""

from pathlib import PurePath

from textual.content import Content, Span

from coral_tui import wording
from coral_tui.history.entries import Entry, Role
from coral_tui.history.matching import Query
from coral_tui.history.search import Hit
from coral_tui.supervisor.fleet import Fleet
from coral_tui.tui.text import dotted, line
from coral_tui.tui.themes import MUTED

_MARK = "bold $text-warning on $warning 20%"
_EXCERPT_ROWS = 2
_LEAD_CHARACTERS = 40

ROLE_STYLES: dict[Role, str] = {
    "user": "$text-primary",
    "assistant": "$text-secondary",
    "tool_call": "$text-accent",
    "tool_result": "$text-accent",
    "summary": "$text-success",
    "notice": MUTED,
}


class Highlighter:
    def __init__(self, query: Query) -> None:
        self._query = query

    def __call__(self, text: str) -> Content:
        return Content(text, [Span(start, end, _MARK) for start, end in self._query.spans(text)])


def speaker(said: Hit | Entry) -> Content:
    role = line(said.role.replace("_", " "), ROLE_STYLES[said.role])
    return role + " " + line(said.tool, MUTED) if said.tool else role


def origin(hit: Hit, fleet: Fleet) -> Content:
    """The agent that is in this session now, or else its harness, and the project."""
    session_id = hit.source.transcript.session_id
    name = next((agent.name for agent in fleet.agents if agent.session_id == session_id), hit.harness)
    project = PurePath(hit.project).name
    parts = line(name, "bold"), line("" if project == name else project)
    return dotted(*(part.truncate(20, ellipsis=True) for part in parts))


def standing(hit: Hit) -> Content:
    if hit.standing == "in context":
        return Content.styled("● in context", "$text-success")
    # No agent that we know of is in that session.
    return Content() if hit.standing == "other session" else Content.styled(f"○ {hit.standing}", MUTED)


def hit_rows(hit: Hit, highlight: Highlighter, fleet: Fleet, now: float, width: int) -> Content:
    age = Content.styled(f"{wording.duration(now - hit.time).split()[0]:>4} ago", MUTED)
    right = standing(hit) + " " + age
    left = dotted(origin(hit, fleet), speaker(hit)).truncate(width - len(right) - 1, ellipsis=True, pad=True)
    return Content("\n").join([left + " " + right, *_excerpt(hit, highlight, width)])


def _excerpt(hit: Hit, highlight: Highlighter, width: int) -> list[Content]:
    text = highlight(wording.one_line(hit.excerpt))
    first = text.spans[0].start if text.spans else 0
    if first > width:  # it would fall off the last row
        text = Content("…") + text[first - min(_LEAD_CHARACTERS, width // 2) :]
    rows = text.wrap(width - 1)
    if len(rows) > _EXCERPT_ROWS:
        rows[_EXCERPT_ROWS - 1 :] = [rows[_EXCERPT_ROWS - 1].rstrip() + "…"]
    return rows
