"""The answers to relayed requests. Each is committed with its change, so none is applied twice."""

from sqlite3 import Connection

_KEPT_SECONDS = 7 * 86400


def receipt_for(db: Connection, request: str) -> bytes | None:
    row = db.execute("SELECT answer FROM receipts WHERE request = ?", (request,)).fetchone()
    return row[0] if row else None


def record_receipt(db: Connection, request: str, answer: bytes, now: float) -> None:
    db.execute("DELETE FROM receipts WHERE time < ?", (now - _KEPT_SECONDS,))
    db.execute("INSERT INTO receipts VALUES (?, ?, ?)", (request, now, answer))
