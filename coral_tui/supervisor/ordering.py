"""Keeps the integrations' orders in step with what the policy has decided."""

from pathlib import Path

from coral_tui.reset.modes.fresh import subject_of
from coral_tui.reset.waking import Order, orders
from coral_tui.supervisor.finding import Finding


class OrderKeeper:
    def __init__(self, data_folder: Path) -> None:
        self._tray = orders(data_folder)
        self._given: dict[str, Order] | None = None  # by session

    def keep(self, findings: list[Finding], socket_path: str) -> None:
        if self._given is None:  # take over those of a supervisor that was killed
            left = {name: self._tray.get(name) for name in self._tray.names()}
            self._given = {
                name: order for name, order in left.items() if order and order.socket_path == socket_path
            }
        wanted = {order.subject.session_id: order for order in filter(None, map(_order_for, findings))}
        for session_id in self._given.keys() - wanted.keys():
            self._tray.remove(session_id)
        for session_id, order in wanted.items():
            if order != self._given.get(session_id):
                self._tray.put(session_id, order)
            else:
                self._tray.renew(session_id)
        self._given = wanted

    def withdraw(self) -> None:
        for session_id in self._given or ():
            self._tray.remove(session_id)
        self._given = None


def _order_for(finding: Finding) -> Order | None:
    target, expires_at = finding.target, finding.view.cache_expires_at
    if not finding.wake_cause or expires_at is None:
        return None
    is_limited = target.conversation is not None and target.conversation.limit is not None
    return Order(
        expires_at,
        target.seat.key,
        target.socket_path,
        subject_of(target),
        target.transcript_offset,
        target.context_tokens,
        finding.wake_cause,
        may_hold=not (is_limited or finding.view.state == "limited" or finding.pane.pane_synchronized),
    )
