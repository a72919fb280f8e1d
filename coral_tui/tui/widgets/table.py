"""The table of agents.

Textual's DataTable repaints every row when one cell changes, and cannot use theme variables in a cell.
This one works out only the rows in view, and repaints only those that differ.
"""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from coral_tui.supervisor.fleet import AgentView
from coral_tui.tui.actions import bindings
from coral_tui.tui.themes import MUTED
from coral_tui.tui.widgets.columns import Column, choose_columns, column_gap


class AgentTable(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = bindings("table")
    COMPONENT_CLASSES: ClassVar[set[str]] = {"agent-table--selected"}
    ALLOW_SELECT = False

    class SelectionMoved(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.agents: Sequence[AgentView] = ()
        self._index = 0
        self._now = 0.0
        self._labels = Content(), Content()
        self._columns: list[Column] = []
        self._painted: dict[int, tuple[Content, Strip]] = {}  # by line of the view

    @property
    def selected(self) -> AgentView | None:
        return self.agents[self._index] if self.agents else None

    def show(self, agents: Sequence[AgentView], now: float) -> None:
        """Take new rows. The selection follows its agent, or stays in place if that has gone."""
        before, key = self._index, self.selected and self.selected.key
        in_view = 0 <= before - self.scroll_offset.y < self.size.height - 1
        in_place = max(0, min(before, len(agents) - 1))
        self._index = next((index for index, agent in enumerate(agents) if agent.key == key), in_place)
        self.agents, self._now = agents, now
        self._columns = choose_columns(agents, self._row_width, now)
        self.virtual_size = Size(0, len(agents) + 1)
        if in_view and self._index != before:
            self._reveal_selection()
        self._repaint_changes()

    def label(self, title: Content, subtitle: Content) -> None:
        # Setting a border's title repaints the whole table, even with the same words.
        if (title, subtitle) != self._labels:
            self._labels = self.border_title, self.border_subtitle = title, subtitle

    def action_select(self, index: int) -> None:
        if self.agents:
            self._index = index % len(self.agents)
            self._reveal_selection()
            self._repaint_changes()
            self.post_message(self.SelectionMoved())

    def action_move(self, rows: int) -> None:
        self.action_select(max(0, min(self._index + rows, len(self.agents) - 1)))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    async def on_click(self, event: events.Click) -> None:
        spot = event.get_content_offset(self)
        if spot and spot.y > 0 and (index := self._index_at(spot.y)) < len(self.agents):
            self.action_select(index)
            if event.chain == 2:
                await self.run_action("screen.jump")

    def on_resize(self) -> None:
        self._repaint_all()
        self._reveal_selection()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._repaint_all()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._repaint_all()

    def render_line(self, y: int) -> Strip:
        if y not in self._painted:
            selected = y > 0 and self._index_at(y) == self._index
            style = self.get_visual_style("agent-table--selected") if selected else self.visual_style
            content = self._line(y)
            strips = Visual.to_strips(self, content, self.size.width, 1, style, pad=True)
            self._painted[y] = content, strips[0]
        return self._painted[y][1]

    def _index_at(self, y: int) -> int:
        return self.scroll_offset.y + y - 1

    def _line(self, y: int) -> Content:
        index = self._index_at(y)
        if y == 0:
            row = [column.fit(Content.styled(column.title, MUTED)) for column in self._columns]
        elif index < len(self.agents):
            row = [column.fit(column.cell(self.agents[index], self._now)) for column in self._columns]
        else:
            return Content(" ")
        cursor = Content.styled("▌" if y and index == self._index else " ", "$text-primary")
        return cursor + Content(" " * column_gap(self._row_width)).join(row)

    @property
    def _row_width(self) -> int:
        return self.size.width - 2  # the cursor on one side, the scrollbar on the other

    def _repaint_all(self) -> None:
        self._columns = choose_columns(self.agents, self._row_width, self._now)
        self._painted.clear()
        self.refresh()

    def _repaint_changes(self) -> None:
        for y, (content, _) in list(self._painted.items()):
            if not content.is_same(self._line(y)):
                del self._painted[y]
                self.refresh(Region(0, y, self.size.width, 1))

    def _reveal_selection(self) -> None:
        rows = max(1, self.size.height - 1)
        top = min(self._index, max(self.scroll_offset.y, self._index - rows + 1))
        self.scroll_to(y=top, animate=False, immediate=True)
