"""Types one delivery, once, and proves it by the transcript."""

import time
from pathlib import Path

from coral_tui.errors import NotSafeError
from coral_tui.redact import redact
from coral_tui.reset import keyboard, texts
from coral_tui.reset.contact import Contact, GoneError, PausedError
from coral_tui.reset.job import log, release_task, shown
from coral_tui.reset.proof import holds_prompt, records_after, size_of
from coral_tui.store.activity import Level
from coral_tui.store.database import Database
from coral_tui.store.outbox import Delivery, Step, is_owed_rules, save_delivery, waiting_deliveries
from coral_tui.teams.board import Board
from coral_tui.tmux.server import TmuxError

# Enter is pressed again only on proof that the text did not arrive, and not for ever.
_MOST_ENTERS = 3
_CLOCK_SLACK_SECONDS = 2
_NOUNS = {"message": "a message", "nudge": "a reminder to read the board", "carry_over": "its first input"}
_LEVELS: dict[Step, Level] = {"delivered": "success", "failed": "error"}


class _CancelledError(Exception):
    pass


class Courier:
    def __init__(self, delivery: Delivery, contact: Contact, data_folder: Path, state: Database) -> None:
        self._delivery, self._contact, self._seat = delivery, contact, contact.seat
        self._data_folder, self._state = data_folder, state

    def attempt(self) -> None:
        """Take the delivery as far as it can go now. If it stays open, its outcome says why."""
        delivery = self._delivery
        try:
            if delivery.step != "waiting":
                self._settle()
            if delivery.step == "waiting":
                self._paste()
            if delivery.step == "pasting":
                self._submit()
                self._settle()
                if delivery.is_open:
                    raise PausedError("the agent did not take it")
        except (NotSafeError, PausedError, TmuxError) as obstacle:
            if delivery.outcome != str(obstacle):
                delivery.outcome = str(obstacle)
                save_delivery(self._state, delivery)
        except GoneError:
            close_for_gone_agent(delivery, self._data_folder, self._state)
        except _CancelledError:
            delivery.step = delivery.outcome = "cancelled"

    def _paste(self) -> None:
        delivery, target = self._delivery, self._contact.latest()
        if obstacle := target.obstacle or (target := self._contact.fresh()).obstacle:
            raise NotSafeError(obstacle)
        if self._has_lost_its_task(target.name):
            self._close("cancelled", f"task {delivery.task_id} is no longer its own")
            return
        owed = delivery.kind == "carry_over" or is_owed_rules(self._state, delivery.agent_key)
        text = texts.with_rules(target.rules if owed else "", delivery.text)
        if delivery.takes_message:
            text = self._with_next_message(text)
        delivery.typed, delivery.typed_at = keyboard.showable(self._seat, texts.plain(text)), time.time()
        delivery.harness = self._seat.harness.name
        delivery.transcript_path = str(target.transcript.path) if target.transcript else ""
        delivery.transcript_offset = size_of(delivery.transcript_path)
        self._advance("pasting")
        try:
            keyboard.paste(self._seat, delivery.typed)
        except NotSafeError:
            self._advance("waiting")
            raise
        log(self._state, delivery.agent_name, "info", f"sending {_NOUNS[delivery.kind]}", delivery.typed)

    def _has_lost_its_task(self, current_name: str) -> bool:
        delivery = self._delivery
        if delivery.task_id is None:
            return False
        board = Board(self._data_folder, delivery.team_id)
        held = map(board.task_of, {current_name, delivery.agent_name})
        return not any(task and task.id == delivery.task_id for task in held)

    def _with_next_message(self, text: str) -> str:
        delivery = self._delivery
        waiting = [each for each in waiting_deliveries(self._state) if each.agent_key == delivery.agent_key]
        message = next((each for each in waiting if each.kind != "carry_over"), None)
        delivery.companion_id = message.id if message else 0
        return f"{text}\n\n{message.text if message else texts.NOTHING_ASKED}"

    def _submit(self) -> None:
        delivery, enters = self._delivery, self._delivery.enters

        def before_enter() -> None:
            delivery.enters += 1
            self._advance("unconfirmed")

        try:
            keyboard.submit(self._seat, delivery.typed, before_enter)
        except NotSafeError as refusal:
            delivery.enters = enters
            self._advance("pasting")
            message = f"Enter was not pressed, as {refusal}; {_NOUNS[delivery.kind]} waits in the input"
            log(self._state, delivery.agent_name, "warning", message)
            raise

    def _settle(self) -> None:
        """Find out what became of a text that was pasted: close it, or say which step it really is at."""
        delivery, harness = self._delivery, self._seat.harness
        if self._has_arrived():
            return
        if delivery.step == "pasting":
            reading = self._seat.look().reading
            if harness.holds_only(reading, delivery.typed):
                return
            if reading.state != "idle":
                raise PausedError(reading.reason)
        for _ in self._contact.waiting():
            if self._has_arrived():
                return
        reading, target = self._seat.look().reading, self._contact.fresh()
        if self._has_arrived():
            return
        may_retry = delivery.enters < _MOST_ENTERS
        if harness.holds_only(reading, delivery.typed):
            if may_retry:
                self._advance("pasting")
            else:
                self._close("failed", "it was not submitted, and is still in the input")
        elif reading.state not in ("idle", "limited"):
            raise PausedError(reading.reason)
        elif target.is_tie:
            self._close("unproven", "it was typed, but there is no known transcript to prove it by")
        elif delivery.step == "pasting" or (target.is_fresh and delivery.kind == "carry_over" and may_retry):
            self._advance("waiting")
        else:
            self._close("failed", "it was typed, but the transcript does not show it; it is not sent again")

    def _has_arrived(self) -> bool:
        transcript = self._contact.latest().transcript
        arrived = _is_recorded(self._delivery, str(transcript.path) if transcript else "")
        if arrived:
            self._close("delivered", "delivered")
        return arrived

    def _advance(self, step: Step) -> None:
        self._delivery.step = step
        if not save_delivery(self._state, self._delivery):
            raise _CancelledError

    def _close(self, step: Step, outcome: str) -> None:
        _close(self._delivery, step, outcome, self._data_folder, self._state)


def close_for_gone_agent(delivery: Delivery, data_folder: Path, state: Database) -> None:
    if delivery.step != "waiting" and _is_recorded(delivery):
        _close(delivery, "delivered", "delivered", data_folder, state)
    elif delivery.step == "unconfirmed" and not delivery.transcript_path:
        _close(delivery, "unproven", "the agent went away just after it was typed", data_folder, state)
    else:
        _close(delivery, "failed", "the agent went away before it arrived", data_folder, state)


def _is_recorded(delivery: Delivery, current_path: str = "") -> bool:
    """In the transcript that it was typed to, or in one that the agent has begun since."""
    offsets = {current_path: 0, delivery.transcript_path: delivery.transcript_offset}
    return any(
        holds_prompt(event, delivery.typed)
        for path, offset in offsets.items()
        for record, _ in records_after(delivery.harness, path, offset)
        if offset or record.time >= delivery.typed_at - _CLOCK_SLACK_SECONDS
        for event in record.events
    )


def _close(delivery: Delivery, step: Step, outcome: str, data_folder: Path, state: Database) -> None:
    if step == "failed" and delivery.task_id is not None:
        release_task(Board(data_folder, delivery.team_id), delivery.agent_name, delivery.task_id)
    delivery.step, delivery.outcome = step, shown(outcome)
    delivery.text, delivery.typed = redact(delivery.text), ""
    save_delivery(state, delivery)
    noun = _NOUNS[delivery.kind]
    fate = "was not sent" if step == "cancelled" else "may be missing"
    message = f"delivered {noun}" if step == "delivered" else f"{noun} {fate}: {outcome}"
    log(state, delivery.agent_name, _LEVELS.get(step, "warning"), message)
