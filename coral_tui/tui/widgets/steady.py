"""A label that can be given its text twice a second at no cost."""

from textual.content import Content
from textual.widgets import Static


class Steady(Static):
    """Repaints only when its text changes, and asks for a new layout only if its height depends on that."""

    def show(self, content: Content) -> None:
        if not (isinstance(self.content, Content) and content.is_same(self.content)):
            self.update(content, layout=self.styles.is_auto_height or self.styles.is_auto_width)
