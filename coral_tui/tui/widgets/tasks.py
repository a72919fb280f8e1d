"""A team's tasks: those in progress, those that are open, and the latest that are done."""

from collections import Counter

from textual.content import Content
from textual.widgets import OptionList

from coral_tui.teams.board import Task
from coral_tui.tui import marks
from coral_tui.tui.text import dotted, line
from coral_tui.tui.themes import MUTED

_SHOWN_DONE = 20
_DETAIL_CELLS = 160
_SIGNS = {
    "claimed": (marks.TASK.sign, marks.TASK.style),
    "open": ("○", "$text-secondary"),
    "done": ("✓", MUTED),
}


class TaskList(OptionList):
    def __init__(self) -> None:
        super().__init__(compact=True)
        self._listed: list[Task] = []

    @property
    def selected(self) -> Task | None:
        return self._listed[self.highlighted] if self._listed and self.highlighted is not None else None

    def show(self, tasks: list[Task]) -> None:
        """The selection follows its task."""
        claimed, unclaimed, done = ([task for task in tasks if task.status == status] for status in _SIGNS)
        listed = claimed + unclaimed + sorted(done, key=lambda task: -(task.finished_at or 0))[:_SHOWN_DONE]
        if listed == self._listed and self.option_count:
            return
        self._draw(listed)

    def on_resize(self) -> None:
        if self._listed:
            self._draw(self._listed)

    def _draw(self, listed: list[Task]) -> None:
        selected_id = self.selected and self.selected.id
        self._listed = listed
        width = max(20, self.size.width - 1)  # one cell is the scrollbar's
        self.set_options([_content(task, width) for task in listed] or [line("No tasks yet.", MUTED)])
        self.highlighted = next((index for index, task in enumerate(listed) if task.id == selected_id), 0)


def tally(tasks: list[Task]) -> Content:
    counts = Counter[str](task.status for task in tasks)
    return dotted(*(line(f"{counts[status]} {status}", MUTED) for status in _SIGNS if counts[status]))


def _content(task: Task, width: int) -> Content:
    sign, style = _SIGNS[task.status]
    who = task.owner or (f"for {task.for_agent}" if task.for_agent else "")
    more = line(task.result or task.detail, MUTED).truncate(_DETAIL_CELLS, ellipsis=True)
    title = line(task.title, MUTED if task.status == "done" else "")
    number = Content.assemble((sign, style), (f" {task.id} ", MUTED))
    lines = dotted(title, line(who, style), more).wrap(width - len(number))
    return number + Content("\n" + " " * len(number)).join(lines)
