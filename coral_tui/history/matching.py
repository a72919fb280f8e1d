"""What it means for text to match a query.

A term matches where it occurs literally, ignoring case, accents and the kind of white space, provided
that it starts where a word or a part of a name starts. It may end anywhere. So whenever a query
matches, each of its `word_prefixes` starts one of the text's `word_parts`: an index of those parts
misses nothing, and `Query.match` has the last word.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, islice

from msgspec import Struct

from coral_tui.errors import UsageError
from coral_tui.redact import MARK
from coral_tui.wording import printable

MAX_QUERY_CHARACTERS = 1000
_PART_CHARACTERS = 24
_COUNTED_PLACES = 8  # more occurrences than this add nothing to the rank
_PREFIX_WEIGHT = 0.25
# Thai to Myanmar, Khmer, and the Chinese, Japanese and Korean blocks, where spaces do not part words.
_UNSPACED = ((0x0E00, 0x109F), (0x1780, 0x17FF), (0x2E80, 0xD7FF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF))


class Match(Struct, frozen=True, gc=False):
    counts: tuple[float, ...]  # occurrences of each term; one that stops inside a word counts for less
    in_order: bool  # the terms also occur side by side, as typed
    position: int  # of the best place to show


class Query:
    def __init__(self, arguments: Sequence[str]) -> None:
        """A shell removes quotes, so among several arguments, one with a space in it is a phrase too.

        A lone argument is more often a whole query in quotes: its words may be apart, but rank lower so.
        """
        if sum(map(len, arguments)) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"the query is longer than {MAX_QUERY_CHARACTERS} characters: use a few words")
        terms = []
        for argument in arguments:
            text = _composed(printable(argument.encode(errors="replace").decode()))
            if len(arguments) > 1 and '"' not in text:
                terms.append(text)
            else:
                terms += [a or b for a, b in re.findall(r'"([^"]+)"(?!\S)|(\S+)', text)]
        self.terms = [" ".join(_without_stray_quote(term).split()) for term in terms if term.strip()]
        if not self.terms:
            raise UsageError("give at least one word to search for")
        self._words = [fold(term).split() for term in self.terms]
        self.longest_word = max((word for words in self._words for word in words), key=len, default="")
        self._patterns = [_pattern(words) for words in self._words]
        self._in_order = _pattern([word for words in self._words for word in words])

    def may_match(self, text: str) -> bool:
        """A quick test, which also holds for `text` before its secrets were taken out."""
        folded = fold(_composed(text))
        return all(word in folded for words in self._words for word in words)

    def occurs_as_typed(self, text: str) -> bool:
        """Whether the terms stand side by side, and the last is a whole word."""
        text = _searched(text)
        return any(
            end == len(text) or _kind(text[end - 1]) != "letter" or _kind(text[end]) != "letter"
            for _, end in _places(self._in_order, text, fold(text))
        )

    def match(self, text: str) -> Match | None:
        text = _searched(text)
        folded = fold(text)
        places = [list(islice(_places(p, text, folded), _COUNTED_PLACES)) for p in self._patterns]
        if not all(places):
            return None
        weights = [[1 if _is_boundary(text, end) else _PREFIX_WEIGHT for _, end in spans] for spans in places]
        counts = tuple(map(sum, weights))
        if len(places) > 1 and (together := next(_places(self._in_order, text, folded), None)):
            return Match(counts, True, together[0])
        rarest = min(range(len(places)), key=lambda term: len(places[term]))
        return Match(counts, False, places[rarest][weights[rarest].index(max(weights[rarest]))][0])

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each word of the query stands in `text`, in order."""
        text = _without_marks(text)  # not composed, which would move them
        folded, words = fold(text), {word for words in self._words for word in words}
        return sorted(span for word in words for span in _places(_pattern([word]), text, folded))

    def word_prefixes(self) -> set[str]:
        """Empty for a query of punctuation alone."""
        return {fold(word)[:_PART_CHARACTERS] for term in self.terms for word in _words_of(term)}


def word_parts(text: str) -> set[str]:
    """Each word, folded, from each place where a match may start: getusername, username, name."""
    return {
        fold(word[at : at + _PART_CHARACTERS])
        for word in set(_words_of(_searched(text)))
        for at in range(len(word))
        if _is_boundary(word, at)
    }


def fold(text: str) -> str:
    """Without case and accents, and of the same length, so that positions carry over."""
    if text.isascii():
        return text.lower()
    return re.sub(r"[^\x00-\x7f]+", lambda run: "".join(map(_folded, run[0])), text).lower()


@cache
def _folded(character: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", character))
    plain = base if all("\u0300" <= mark <= "\u036f" for mark in marks) else character
    return plain.casefold() if len(plain.casefold()) == 1 else plain.lower()[0]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _searched(text: str) -> str:
    return _without_marks(_composed(text))


def _without_marks(text: str) -> str:
    """The mark of a secret is not text: finding it would tell a search what it hides."""
    return text.replace(MARK, "\0" * len(MARK))


def _without_stray_quote(term: str) -> str:
    return term.strip('"') if term.count('"') == 1 and term.strip('" ') else term


def _pattern(words: list[str]) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, words)))


def _places(pattern: re.Pattern[str], text: str, folded: str) -> Iterator[tuple[int, int]]:
    at = 0
    while found := pattern.search(folded, at):
        if _is_boundary(text, found.start()):
            yield found.span()
        at = found.start() + 1


@cache
def _kind(character: str) -> str:
    folded = _folded(character)
    if not folded.isalnum():
        return "gap"
    return "alone" if any(low <= ord(folded) <= high for low, high in _UNSPACED) else "letter"


def _is_boundary(text: str, at: int) -> bool:
    if at in (0, len(text)) or _kind(text[at - 1]) != "letter" or _kind(text[at]) != "letter":
        return True
    following = text[at + 1 : at + 2]
    starts_name = following.islower() and _kind(following) == "letter"  # the S of HTTPServer
    return text[at].isupper() and (not text[at - 1].isupper() or starts_name)


def _words_of(text: str) -> Iterator[str]:
    for kind, characters in groupby(text, _kind):
        if kind == "letter":
            yield "".join(characters)
        elif kind == "alone":
            yield from characters
