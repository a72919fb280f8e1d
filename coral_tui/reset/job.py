"""One reset in progress: its journal entry, and the agent that it acts on."""

import re
import time
from pathlib import Path

from coral_tui.redact import redact
from coral_tui.reset.contact import Contact
from coral_tui.store.activity import Activity, Level, log_activity
from coral_tui.store.database import Database
from coral_tui.store.journal import Reset, Step, save_reset
from coral_tui.store.outbox import Delivery
from coral_tui.teams.board import Board
from coral_tui.wording import one_line

_SHOWN_CHARACTERS = 300
_LOGGED_CHARACTERS = 2000
# After this long, what was decided may no longer be wanted, and a line in the input is no longer ours.
_RESUMABLE_SECONDS = 600
_DISARMED = "the reset was interrupted, and its team is not armed"
_LEFT_ALONE = "it has been snoozed or excluded"
_GAVE_WAY = re.compile(
    rf"(?:the note is saved; )?not reset: (?:{_DISARMED}|{_LEFT_ALONE}|it has had a new prompt"
    r"|it has [\d,]+ unread messages?)"
)


class EndedError(Exception):
    """The reset ends here, short of its goal. With `drop`, the clear provably did not happen."""

    def __init__(self, outcome: str, step: Step = "failed", *, drop: bool = False) -> None:
        super().__init__(outcome)
        self.step, self.drop = step, drop


class ReroutedError(Exception):
    """The integration has changed nothing and will not, so the reset starts again by keys."""


class Job:
    def __init__(
        self, reset: Reset, contact: Contact, data_folder: Path, state: Database, *, asked: bool
    ) -> None:
        """`asked` is true while a person who asked for it is waiting for it."""
        self.reset, self.contact, self.data_folder, self.state = reset, contact, data_folder, state
        self.seat, self.board = contact.seat, Board(data_folder, reset.team_id)
        self.has_typed = False
        self._asked = asked
        self._is_stale = bool(reset.id) and time.time() - reset.stepped_at > _RESUMABLE_SECONDS

    def why_unwanted(self) -> str | None:
        if self._is_stale:
            return "the reset was interrupted too long ago"
        if self._asked:
            return None
        if not self.reset.automatic:
            return None if self.reset.delivery_id else "the reset was interrupted"
        target = self.contact.latest()
        if not target.armed:
            return _DISARMED
        return _LEFT_ALONE if target.left_alone else None

    def advance(self, step: Step, carry_over: Delivery | None = None) -> None:
        self.reset.step, self.reset.stepped_at = step, time.time()
        save_reset(self.state, self.reset, carry_over=carry_over)

    def report(self, phrase: str) -> None:
        """Add to what the outcome will say. A stage that is run again after a crash says it once."""
        if phrase not in self.reset.outcome:
            self.reset.outcome = "; ".join(filter(None, (self.reset.outcome, phrase)))

    def carry_over(self, text: str) -> Delivery:
        """With no text, only the team's rules are owed, and they wait for something else to be sent."""
        reset = self.reset
        return Delivery(
            agent_key=reset.agent_key,
            agent_name=reset.agent_name,
            socket_path=reset.socket_path,
            kind="carry_over",
            text=text,
            step="waiting" if text else "riding",
            reset_id=reset.id,
            team_id=reset.team_id,
            task_id=reset.task_id,
        )


def gave_way(reset: Reset) -> bool:
    """It stopped short for a person or a teammate, which says nothing against trying again."""
    return bool(_GAVE_WAY.fullmatch(reset.outcome))


def shown(outcome: str) -> str:
    return one_line(redact(outcome))[:_SHOWN_CHARACTERS]


def log(state: Database, agent_name: str, level: Level, message: str, typed: str = "") -> None:
    typed = redact(typed.rstrip())
    if len(typed) > _LOGGED_CHARACTERS:
        typed = f"{typed[:_LOGGED_CHARACTERS]}… ({len(typed):,} characters in all)"
    log_activity(state, Activity(time.time(), agent_name, level, message, typed))


def release_task(board: Board, agent_name: str, task_id: int | None) -> None:
    """Put a task back, unless it has since been finished or gone to someone else."""
    if task_id is not None and (task := board.task_of(agent_name)) and task.id == task_id:
        board.release(task_id)
