"""Texts that wait to be typed to an agent. Each step is saved before it is taken."""

import sqlite3
import time
from typing import Literal

from msgspec import Struct, field, json

from coral_tui.errors import UsageError
from coral_tui.store.database import Database
from coral_tui.wording import printable

MAX_TEXT_BYTES = 200_000
MAX_WAITING_MESSAGES = 100  # for one agent

# A carry-over is what a cleared agent starts from. It goes ahead of the others.
Kind = Literal["message", "nudge", "carry_over"]
Step = Literal[
    "waiting",
    "pasting",  # it may be in the input; we have not pressed Enter
    "unconfirmed",  # Enter may have been pressed
    "riding",  # the team's rules, which are worth no request of their own, and go with the next text
    "delivered",  # the transcript proves it
    "unproven",  # it was submitted, but there is no transcript to prove it by
    "failed",
    "cancelled",
]
_OPEN = ("waiting", "pasting", "unconfirmed")
_IS_OPEN = f"step IN {_OPEN}"


class Delivery(Struct, kw_only=True):
    id: int = 0
    agent_key: str
    agent_name: str
    socket_path: str
    kind: Kind
    text: str
    queued_at: float = field(default_factory=time.time)
    step: Step = "waiting"
    outcome: str = ""  # while it is open, what it waits for

    reset_id: int = 0  # the reset that queued it
    team_id: int = 0
    task_id: int | None = None  # claimed for the agent, and released if this never arrives

    held_from: str = ""  # the session in which a person typed it, if a hook handed it to us
    takes_message: bool = False  # the next waiting message goes with it, as one input
    companion_id: int = 0  # that message, whose fate it shares

    typed: str = ""
    typed_at: float = 0.0
    enters: int = 0  # how often Enter may have been pressed
    harness: str = ""
    transcript_path: str = ""
    transcript_offset: int = 0  # where proof will start

    @property
    def is_open(self) -> bool:
        return self.step in _OPEN


def queue_delivery(state: Database, delivery: Delivery) -> Delivery:
    """Give it its id. Raises UsageError for a text that is empty or too long, or a queue that is full."""
    with state.writing() as db:
        insert_delivery(db, delivery)
    return delivery


def insert_delivery(db: sqlite3.Connection, delivery: Delivery) -> None:
    encoded = delivery.text.encode(errors="replace")
    if len(encoded) > MAX_TEXT_BYTES:
        raise UsageError(f"the text is {len(encoded):,} bytes, and at most {MAX_TEXT_BYTES:,} can be sent")
    delivery.text = encoded.decode()
    if delivery.is_open and not printable(delivery.text).strip():
        raise UsageError("there is no text to send")
    count = f"SELECT count(*) FROM deliveries WHERE {_IS_OPEN} AND agent = ? AND kind = 'message'"
    if delivery.kind == "message" and (
        db.execute(count, (delivery.agent_key,)).fetchone()[0] >= MAX_WAITING_MESSAGES
    ):
        raise UsageError(f"{MAX_WAITING_MESSAGES} messages already wait for {delivery.agent_name}")
    delivery.id = db.execute("SELECT coalesce(max(id), 0) + 1 FROM deliveries").fetchone()[0]
    db.execute(
        "INSERT INTO deliveries VALUES (?, ?, ?, ?, ?)",
        (delivery.id, delivery.agent_key, delivery.kind, delivery.step, json.encode(delivery).decode()),
    )


def save_delivery(state: Database, delivery: Delivery) -> bool:
    """False, with nothing saved, if it was cancelled meanwhile."""
    with state.writing() as db:
        saved = db.execute(
            f"UPDATE deliveries SET step = ?, entry = ? WHERE id = ? AND {_IS_OPEN}",
            (delivery.step, json.encode(delivery).decode(), delivery.id),
        ).rowcount
        if saved and not delivery.is_open and (delivery.enters or delivery.step != "failed"):
            _end(db, delivery.step, "step = 'waiting' AND id = ?", delivery.companion_id)
        if saved and delivery.step in ("delivered", "unproven"):
            _end(db, delivery.step, "step = 'riding' AND agent = ?", delivery.agent_key)
            db.execute("UPDATE notes SET delivered = 1 WHERE reset_id = ?", (delivery.reset_id,))
        return bool(saved)


def waiting_deliveries(state: Database) -> list[Delivery]:
    """All open ones, in the order that they will be dealt with."""
    return _select(state, f"{_IS_OPEN} ORDER BY step = 'waiting', kind != 'carry_over', id")


def get_delivery(state: Database, delivery_id: int) -> Delivery | None:
    return next(iter(_select(state, "id = ?", delivery_id)), None)


def is_owed_rules(state: Database, agent_key: str) -> bool:
    return bool(_select(state, "step = 'riding' AND agent = ? LIMIT 1", agent_key))


def cancel_deliveries(state: Database, agent_key: str, kind: Kind) -> int:
    """Those that have not been submitted. One that was already pasted stays in the input."""
    with state.writing() as db:
        unsent = "step IN ('waiting', 'pasting') AND agent = ? AND kind = ?"
        return _end(db, "cancelled", unsent, agent_key, kind)


def cancel_held(state: Database, session_id: str, text: str) -> None:
    with state.writing() as db:
        same = "json_extract(entry, '$.held_from') = ? AND json_extract(entry, '$.text') = ?"
        _end(db, "cancelled", f"step = 'waiting' AND {same}", session_id, text)


def drop_carry_over(db: sqlite3.Connection, delivery_id: int) -> None:
    _end(db, "cancelled", "step IN ('waiting', 'riding') AND id = ?", delivery_id)


def _end(db: sqlite3.Connection, step: Step, condition: str, *values: str | int) -> int:
    entry = "json_set(entry, '$.step', ?, '$.outcome', ?, '$.text', '', '$.typed', '')"
    update = f"UPDATE deliveries SET step = ?, entry = {entry} WHERE {condition}"
    return db.execute(update, (step, step, step, *values)).rowcount


def _select(state: Database, condition: str, *values: str | int) -> list[Delivery]:
    with state.reading() as db:
        rows = db.execute(f"SELECT entry FROM deliveries WHERE {condition}", values)
        return [json.decode(entry, type=Delivery) for (entry,) in rows]
