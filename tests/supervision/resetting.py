"""Drives the executor in the test's own process, where it can be cut off at any step."""

import contextlib
import json
from threading import Event

from coral_tui import paths
from coral_tui.cli.looking import look_once, observing
from coral_tui.reset.executor import Executor
from coral_tui.store.database import Database
from coral_tui.store.journal import latest_resets, notes_of, open_resets
from coral_tui.store.outbox import Delivery, queue_delivery, waiting_deliveries
from coral_tui.store.state import open_state
from coral_tui.teams.board import Board
from tests.rig.waiting import wait_for

RULES = "never push"


class Crash(BaseException):
    pass


def follow_the_agent():
    survey, [finding] = look_once(None)
    return observing(survey, finding.view.key)


def target_now():
    return follow_the_agent()()


class Resetter:
    """For the one agent on the test's tmux server, in an armed team that has rules."""

    def __init__(self, coral, monkeypatch):
        monkeypatch.setattr("coral_tui.reset.contact._IDLE_PATIENCE_SECONDS", 2.5)
        monkeypatch.setattr("coral_tui.reset.keyboard._ECHO_PATIENCE_SECONDS", 1.5)
        coral.configure(f"[teams.work]\nrules = {json.dumps(RULES)}", auto=True)
        self._monkeypatch = monkeypatch
        self.observe = follow_the_agent()
        self.target = self.observe()
        self.key, self.name = self.target.seat.key, self.target.name
        self.state = open_state(paths.data_folder())
        self.board = Board(paths.data_folder(), self.target.team_id)
        self.executor = Executor(paths.data_folder(), Event())

    def run(self, mode, automatic=True):
        wait_for(lambda: not self.observe().obstacle, "a safe pane")
        return self.executor.run(self.observe, mode, "a test", automatic)

    def queue(self, text, kind="message"):
        place = {"agent_key": self.key, "agent_name": self.name, "socket_path": self.target.socket_path}
        return queue_delivery(self.state, Delivery(**place, kind=kind, text=text))

    def go_on(self):
        """One round of a supervisor. True if nothing is left to do."""
        self.executor.recover(self.observe, self.key)
        self.executor.deliver(self.observe)
        return not open_resets(self.state) and not self.waiting

    def finish(self):
        wait_for(self.go_on, "all to be settled", timeout=90, detail=lambda: f"{self.latest} {self.waiting}")

    @property
    def waiting(self):
        return waiting_deliveries(self.state)

    @property
    def latest(self):
        return next(iter(latest_resets(self.state, self.key, None)), None)

    @property
    def notes(self):
        return notes_of(self.state, self.key, self.name)

    @contextlib.contextmanager
    def crashing_after(self, transactions):
        """Die once the executor has committed this many writes to the journal, the outbox or the board."""
        writing, made = Database.writing, []

        @contextlib.contextmanager
        def dying(database):
            statements = []
            with writing(database) as db:
                db.set_trace_callback(statements.append)
                yield db
            tables = ("INTO resets", "INTO notes", "UPDATE deliveries", "UPDATE tasks", "INTO tasks")
            if any(table in statement for statement in statements for table in tables):
                made.append(statements)
                if len(made) == transactions:
                    raise Crash

        with self._monkeypatch.context() as patch, contextlib.suppress(Crash):
            patch.setattr(Database, "writing", dying)
            yield made
