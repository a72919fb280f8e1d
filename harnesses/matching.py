"""Evidence of which conversation a pane shows, for CLIs that name no session."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from harnesses.conversation import Conversation

Key = TypeVar("Key", bound=Hashable)
Pane = TypeVar("Pane", bound=Hashable)

# Long enough to mean something, short enough to fit between two things that a renderer rewrites.
_FRAGMENT_LETTERS = 20
_FEWEST_LETTERS = 6
_CLEAR_LEAD = 3
_NOT_LETTERS = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    """`text` without what wrapping and Markdown rendering add or take away."""
    return _NOT_LETTERS.sub("", text).casefold()


def best_matches(lines: Iterable[str], conversations: Mapping[Key, Conversation]) -> set[Key]:
    """The conversations that the chat rows `lines` may show: none, one, or several that look alike.

    Words that two conversations share count for neither against the other.
    """
    screen = letters("".join(lines))
    seen = {key: _seen(screen, conversation) for key, conversation in conversations.items()}
    seen = {key: fragments for key, fragments in seen.items() if fragments}
    said = {key: " ".join(letters(message.text) for message in conversations[key].recent) for key in seen}

    def lead(key: Key, other: Key) -> int:
        return sum(len(fragment) for fragment in seen[key] if fragment not in said[other])

    best = {
        key for key in seen if not any(lead(other, key) > _CLEAR_LEAD * lead(key, other) for other in seen)
    }
    # A fork shares its past with its parent, but only one of them ends where the screen does.
    return {key for key in best if _ends_on(screen, conversations[key])} or best or set(seen)


def shows_latest(lines: Iterable[str], conversation: Conversation) -> bool:
    """Whether the chat rows `lines` hold most of the end of the conversation's newest message."""
    return _ends_on(letters("".join(lines)), conversation)


def eliminate(candidates: Mapping[Pane, Collection[Key]]) -> dict[Pane, set[Key]]:
    """Take from each pane the candidates that are another pane's only one, until nothing changes.

    One left is settled, and more are a tie. Panes with the same only candidate all keep it.
    """
    left = {pane: set(keys) for pane, keys in candidates.items()}
    while True:
        taken = {key for keys in left.values() if len(keys) == 1 for key in keys}
        narrowed = {pane: keys - taken for pane, keys in left.items() if keys & taken and keys - taken}
        if not narrowed:
            return left
        left |= narrowed


def contested(candidates: Mapping[Pane, set[Key]]) -> set[Pane]:
    """The panes that `eliminate` did not settle: several candidates, or an only one that is another's too."""
    only = [key for keys in candidates.values() if len(keys) == 1 for key in keys]
    return {
        pane for pane, keys in candidates.items() if len(keys) > 1 or any(only.count(key) > 1 for key in keys)
    }


def _seen(screen: str, conversation: Conversation) -> set[str]:
    return {piece for message in conversation.recent for piece in _fragments(message.text) if piece in screen}


def _ends_on(screen: str, conversation: Conversation) -> bool:
    ending = _fragments(conversation.recent[-1].text)[-5:] if conversation.recent else ()
    return 2 * sum(piece in screen for piece in ending) > len(ending)


@lru_cache(maxsize=512)
def _fragments(text: str) -> tuple[str, ...]:
    """Pieces that never span a line, as a renderer may put a label or a number between two lines."""
    pieces = (
        line[max(0, min(start, len(line) - _FRAGMENT_LETTERS)) :][:_FRAGMENT_LETTERS]
        for line in map(letters, text.splitlines())
        for start in range(0, len(line), _FRAGMENT_LETTERS)
    )
    return tuple(piece for piece in pieces if len(piece) >= _FEWEST_LETTERS)
