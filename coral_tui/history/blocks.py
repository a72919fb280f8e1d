"""The archive's unit: lines of one file and one kind, compressed together."""

from collections.abc import Iterable, Sequence
from typing import get_args

import zstandard
from msgspec import msgpack

from coral_tui.history.entries import Entry, Role
from coral_tui.history.sources import Warn
from coral_tui.store.archive import Archive, Block

KINDS = range(4)
_USER, _PROSE, _SHORT_TOOL, _LONG_TOOL = KINDS
_SHORT_CHARACTERS = 500
_BLOCK_CHARACTERS = 64 * 1024
_LINE_OVERHEAD_CHARACTERS = 60
_LEVEL = 1
_ROLE_BITS = {role: 1 << place for place, role in enumerate(get_args(Role))}

Line = Sequence[Entry]  # the entries of one line of a transcript

_decoder = msgpack.Decoder(list[list[Entry]])


def characters_in(line: Line) -> int:
    return len(line[0].text) if len(line) == 1 else sum(len(entry.text) for entry in line)


def kind_of(line: Line) -> int:
    """A search takes hits from each kind, so bulky output cannot crowd out what was said."""
    roles = [entry.role for entry in line]
    if "user" in roles:
        return _USER
    if "assistant" in roles or "summary" in roles:
        return _PROSE
    return _SHORT_TOOL if characters_in(line) <= _SHORT_CHARACTERS else _LONG_TOOL


def role_bits(roles: Iterable[Role]) -> int:
    return sum(_ROLE_BITS[role] for role in set(roles))


def compressor() -> zstandard.ZstdCompressor:
    return zstandard.ZstdCompressor(_LEVEL, write_checksum=True)


class Packer:
    def __init__(self) -> None:
        self.characters = 0
        self._compressor = compressor()
        self._lines: list[list[Line]] = [[] for _ in KINDS]
        self._sizes = [0 for _ in KINDS]
        self._packed: list[tuple[Block, bytes]] = []

    def add(self, line: Line) -> None:
        kind, size = kind_of(line), characters_in(line) + _LINE_OVERHEAD_CHARACTERS
        self._lines[kind].append(line)
        self._sizes[kind] += size
        self.characters += size
        if self._sizes[kind] >= _BLOCK_CHARACTERS:
            self._pack(kind)

    def finish(self) -> list[tuple[Block, bytes]]:
        for kind in KINDS:
            self._pack(kind)
        return self._packed

    def _pack(self, kind: int) -> None:
        if lines := self._lines[kind]:
            roles = role_bits(entry.role for line in lines for entry in line)
            block = Block(kind, roles, lines[-1][0].line, max(line[0].time for line in lines))
            self._packed.append((block, self._compressor.compress(msgpack.encode(lines))))
            self._lines[kind], self._sizes[kind] = [], 0


class Unpacker:
    def __init__(self, archive: Archive, warn: Warn) -> None:
        self._archive, self._warn = archive, warn
        self._decompressor = zstandard.ZstdDecompressor()

    def lines(self, block_id: int) -> Sequence[Line]:
        body = self._archive.body(block_id)
        try:
            return _decoder.decode(self._decompressor.decompress(body)) if body else []
        except (zstandard.ZstdError, ValueError, MemoryError):
            self._warn("a part of the archive is damaged, and was left out")
            return []
