"""One agent as the server sees it: the replies that wait for it, and the requests that it made."""

from collections import defaultdict, deque

from tests.rig.model.prices import cost_dollars


class Account:
    def __init__(self, name, cli, key, cwd=""):
        self.name = name
        self.cli = cli
        self.key = key
        self.cwd = str(cwd)
        self.expected_prompt = None
        self.received = []
        self._scripts = defaultdict(deque)
        self._standing_steps = {}

    def script(self, *steps, kind="turn"):
        """Queue one step for each of the next requests of `kind`. Later requests get a default reply."""
        self._scripts[kind].extend(steps)

    def always(self, step, *, kind="turn"):
        """Replace the default reply to `kind`, or restore it with None."""
        self._standing_steps[kind] = step

    def next_step(self, kind):
        steps = self._scripts[kind]
        return steps.popleft() if steps else self._standing_steps.get(kind)

    def requests(self, kind=None):
        return [request for request in self.received if kind in (None, request.kind)]

    def billed(self):
        """The answered requests, titles aside: no CLI records those."""
        return [request for request in self.received if request.usage and request.kind != "title"]

    def cost_dollars(self):
        return sum(cost_dollars(request.model, request.usage) for request in self.billed())

    def last_turn(self):
        """The newest turn request that got a reply."""
        return [request for request in self.billed() if request.kind == "turn"][-1]
