"""A model of the providers' prompt caches."""

import hashlib
import itertools

from tests.rig.model.request import Usage

FIVE_MINUTES = 300
THIRTY_MINUTES = 1800
ONE_HOUR = 3600
MINIMUM_TOKENS = 1024
LOOKBACK_BLOCKS = 20


class PrefixCache:
    def __init__(self):
        self._entries = {}  # prefix digest -> (last use, lifetime in seconds)

    def bill_marked(self, model, blocks, now):
        """Anthropic's rule: write at the client's breakpoints, and look a little way back from each."""
        marks = {index: block.cache_seconds for index, block in enumerate(blocks) if block.cache_seconds}
        reachable = {at for mark in marks for at in range(max(0, mark - LOOKBACK_BLOCKS), mark + 1)}
        return self._bill(model, blocks, now, marks, reachable)

    def bill_automatic(self, model, blocks, now):
        """OpenAI's rule: any prefix sent in the last thirty minutes is a hit, and the rest is written."""
        marks = dict.fromkeys(range(len(blocks)), THIRTY_MINUTES)
        return self._bill(model, blocks, now, marks, marks)

    def _bill(self, model, blocks, now, marks, reachable):
        digests = _prefix_digests(model, blocks)
        sizes = list(itertools.accumulate(block.tokens for block in blocks))
        hit = max((at for at in reachable if self._is_live(digests[at], now)), default=None)
        read = 0
        if hit is not None:
            read = sizes[hit]
            self._entries[digests[hit]] = (now, self._entries[digests[hit]][1])
        cached, short_write, hour_write = read, 0, 0
        for at, seconds in marks.items():
            if sizes[at] < MINIMUM_TOKENS or at == hit:
                continue
            self._entries[digests[at]] = (now, seconds)
            written = max(0, sizes[at] - cached)
            cached += written
            if seconds == ONE_HOUR:
                hour_write += written
            else:
                short_write += written
        return Usage(sizes[-1] - cached, read, short_write, hour_write)

    def _is_live(self, digest, now):
        if digest not in self._entries:
            return False
        used_at, seconds = self._entries[digest]
        return now < used_at + seconds


def _prefix_digests(model, blocks):
    running = hashlib.sha256(model.encode())
    digests = []
    for block in blocks:
        running.update(repr((block.role, block.kind, block.call_id, block.text)).encode())
        digests.append(running.digest())
    return digests
