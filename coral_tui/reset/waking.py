"""A prompt typed to a cold agent. The supervisor has decided beforehand, and left an order."""

import time
from pathlib import Path

from msgspec import Struct

from coral_tui.bridge.tray import Tray
from coral_tui.reset.constructing import Subject, construct
from coral_tui.reset.job import log
from coral_tui.reset.proof import records_after
from coral_tui.store.journal import Reset, open_resets, save_reset
from coral_tui.store.locks import agent_lock, server_lock
from coral_tui.store.outbox import Delivery, cancel_held, queue_delivery, waiting_deliveries
from coral_tui.store.state import open_state
from harnesses import events
from harnesses.integration import Call, Plan

_ORDER_LIFE_SECONDS = 10
_OUTDATING = (events.Billed, events.Compacted, events.TaskStarted)


class Order(Struct, frozen=True):
    wake_after: float
    agent_key: str
    socket_path: str
    subject: Subject
    transcript_offset: int  # what the supervisor had read when it decided
    tokens_before: int | None
    reason: str
    may_hold: bool  # a held prompt could be typed afterwards


def orders(data_folder: Path) -> Tray[Order]:
    return Tray(data_folder, "orders", Order)


def plan_wake(call: Call, data_folder: Path) -> Plan:
    """An empty plan resumes the agent as it is."""
    order = orders(data_folder).get(call.session_id)
    if order is None or not _still_stands(order, call, data_folder):
        return Plan()
    # Whoever else holds the lock is typing this very prompt, and has already decided.
    lock, state = agent_lock(data_folder, order.agent_key), open_state(data_folder)
    if not lock.try_acquire():
        return Plan()
    try:
        if any(reset.agent_key == order.agent_key for reset in open_resets(state)):
            return Plan()
        subject = order.subject
        if "replace_at_wake" in call.abilities:
            context = construct(subject, data_folder, time.time(), exact=False).text
            save_reset(state, reset := _reset_for(order))
            log(state, subject.name, "info", f"resetting in place: {order.reason}")
            return Plan(reset.id, context)
        # A prompt that we pasted and the person submitted is already in the outbox.
        is_ours = any(
            each.agent_key == order.agent_key and each.step != "waiting" for each in waiting_deliveries(state)
        )
        if "hold_at_wake" in call.abilities and order.may_hold and not is_ours:
            held = Delivery(
                agent_key=order.agent_key,
                agent_name=subject.name,
                socket_path=order.socket_path,
                kind="message",
                text=call.prompt,
                held_from=call.session_id,
            )
            queue_delivery(state, held)
            return Plan(hold=True)
        return Plan()
    finally:
        lock.release()


def withdraw_held(call: Call, data_folder: Path) -> None:
    """The hook gave up on us and let the prompt through, so a copy that we queued must not follow it."""
    cancel_held(open_state(data_folder), call.session_id, call.prompt)


def _still_stands(order: Order, call: Call, data_folder: Path) -> bool:
    if time.time() < order.wake_after or not server_lock(data_folder, order.socket_path).is_held():
        return False
    # A suspended or failing supervisor keeps its lock, but stops renewing its orders.
    if orders(data_folder).age_seconds(call.session_id) > _ORDER_LIFE_SECONDS:
        return False
    if call.pid is not None and not order.agent_key.startswith(f"{call.pid}@"):
        return False
    since = records_after(order.subject.harness, order.subject.transcript_path, order.transcript_offset)
    return not any(isinstance(event, _OUTDATING) for record, _ in since for event in record.events)


def _reset_for(order: Order) -> Reset:
    subject, now = order.subject, time.time()
    return Reset(
        agent_key=order.agent_key,
        agent_name=subject.name,
        socket_path=order.socket_path,
        harness=subject.harness,
        session_id=subject.session_id,
        transcript_path=subject.transcript_path,
        transcript_offset=order.transcript_offset,
        mode="fresh",
        in_place=True,
        reason=order.reason,
        automatic=True,
        tokens_before=order.tokens_before,
        team_id=subject.team_id,
        started_at=now,
        step="unconfirmed",
        stepped_at=now,
        progress="replacing its history in place",
    )
