"""The words under which a block is indexed, and those that a query looks up."""

import re
from collections.abc import Iterable

from coral_tui.history.matching import Query, word_parts

_TOKEN_CHARACTERS = 12
_MAX_TOKENS = 200_000  # in one block
_MAX_LOOKED_UP = 8
_SELECTIVE_BYTES = 3
_CACHED_WORDS = 100_000
_CACHED_WORD_BYTES = 64
_SLICE_CHARACTERS = 256 * 1024
_REST_OF_NAME = rb"[A-Z](?<=[A-Za-z0-9].)(?:(?<![A-Z].)|(?=[a-z]))[A-Za-z0-9]*"  # UserName in getUserName
_GAPS_AS_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


def looked_up(query: Query) -> dict[str, bool]:
    """Each prefix, and whether it is uncut. A very short one costs much and rules out little."""
    prefixes = sorted({prefix[:_TOKEN_CHARACTERS] for prefix in query.word_prefixes()}, key=len, reverse=True)
    selective = [prefix for prefix in prefixes if len(prefix.encode()) >= _SELECTIVE_BYTES] or prefixes
    return {prefix: len(prefix) < _TOKEN_CHARACTERS for prefix in selective[:_MAX_LOOKED_UP]}


class Tokenizer(dict[bytes, str]):
    """Gives the `word_parts` of much text quickly, by remembering those of each word."""

    def tokens(self, texts: Iterable[str]) -> bytes | None:
        """Between spaces or punctuation. None if there are too many to list.

        The index splits and folds ASCII much faster than we can, and lacks only the later parts of names.
        """
        plain: list[str] = []
        others: list[str] = []
        for text in texts:
            (plain if text.isascii() and len(text) <= _SLICE_CHARACTERS else others).append(text)
        if (words := self._words_in("\n".join(others))) is None:
            return None
        as_it_is = "\n".join(plain).encode()
        words.update(re.findall(_REST_OF_NAME, as_it_is))
        return b"%b %b" % (as_it_is, " ".join(map(self.__getitem__, words)).encode())

    @staticmethod
    def _words_in(text: str) -> set[bytes] | None:
        start = 0
        words: set[bytes] = set()
        while start < len(text):
            gap = re.compile(r"[\0-/:-@]").search(text, start + _SLICE_CHARACTERS)
            end = gap.start() if gap else len(text)
            words.update(text[start:end].encode().translate(_GAPS_AS_SPACES).split())
            if len(words) > _MAX_TOKENS or end - start > 2 * _SLICE_CHARACTERS:
                return None
            start = end
        if len(text) > _SLICE_CHARACTERS and sum(map(len, words)) > _MAX_TOKENS * _TOKEN_CHARACTERS:
            return None
        return words

    def __missing__(self, word: bytes) -> str:
        if word.isascii() and (len(word) == 1 or word[1:].islower() or word.isdigit()):
            parts = word[:_TOKEN_CHARACTERS].lower().decode()
        else:
            parts = " ".join({part[:_TOKEN_CHARACTERS] for part in word_parts(word.decode())})
        if len(self) >= _CACHED_WORDS:
            self.clear()
        if len(word) <= _CACHED_WORD_BYTES:
            self[word] = parts
        return parts
