"""A label that can be given its text twice a second at no cost."""

from textual.content import Content
from textual.widgets import Static


class Steady(Static):
    """Repaints only when its text changes, and asks for a new layout only when its size does."""

    def show(self, content: Content) -> None:
        if not (isinstance(self.content, Content) and content.is_same(self.content)):
            self.update(content, layout=self.styles.is_auto_width or self._changes_height(content))

    def _changes_height(self, content: Content) -> bool:
        width, height = self.size
        return self.styles.is_auto_height and (
            not width or content.get_height(self.styles.get_rules(), width) != height
        )
