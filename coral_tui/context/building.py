"""Puts the blocks together."""

from collections.abc import Callable

from msgspec import Struct

from coral_tui import tokens
from coral_tui.context.blocks import actions, file_names, files, memory, messages, now, request, rules
from coral_tui.context.layout import CLOSING, OPENING
from coral_tui.context.material import Material

# In order: name, budget in estimated tokens, and the function that writes it.
BLOCKS: tuple[tuple[str, int, Callable[[Material, int], str]], ...] = (
    ("memory", 4000, memory.write),
    ("rules", 500, rules.write),
    ("files", 2000, files.write),
    ("file names", 1000, file_names.write),
    ("messages", 2500, messages.write),
    ("actions", 600, actions.write),
    ("request", 500, request.write),
    ("now", 400, now.write),
)
NEVER_CUT = ("rules", "request")


class Block(Struct, frozen=True):
    name: str
    text: str
    tokens: int
    budget_tokens: int


class Constructed(Struct, frozen=True):
    blocks: tuple[Block, ...]  # those that have something to say
    text: str
    tokens: int
    estimated: bool


def build(material: Material, exact: bool = True) -> Constructed:
    """Budgets are kept by the estimate, so the text is the same however it is then counted."""
    blocks = tuple(
        Block(name, text, tokens.count(text, exact).tokens, budget_tokens)
        for name, budget_tokens, write in BLOCKS
        if (text := write(material, budget_tokens))
    )
    text = "\n\n".join([OPENING, *(block.text for block in blocks), CLOSING])
    return Constructed(blocks, text, *tokens.count(text, exact))
