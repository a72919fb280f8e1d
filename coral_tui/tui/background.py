"""Blocking calls, kept off the interface's thread, and the toasts that report on them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.worker import Worker

from coral_tui.errors import CoralError
from coral_tui.wording import one_line

Result = TypeVar("Result")


def tell(node: DOMNode, message: str, *, title: str = "", severity: SeverityLevel = "information") -> None:
    node.app.notify(
        one_line(message),
        title=one_line(title),
        severity=severity,
        timeout=5 if severity == "information" else 10,
        markup=False,
    )


def in_background(
    node: DOMNode,
    call: Callable[[], Result],
    then: Callable[[Result], object] = lambda _: None,
    *,
    failed: Callable[[str], object] | None = None,
) -> None:
    """Run `call` in a thread, then hand over its result, or its failure as a sentence (by default, a toast).

    Neither is handed over if `node` has been closed meanwhile.
    """

    async def work() -> None:
        try:
            then(await asyncio.wrap_future(_start_thread(call)))
        except Exception as error:
            sentence = str(error) if isinstance(error, CoralError) else f"Unexpected error: {error!r}"
            if failed:
                failed(sentence)
            else:
                tell(node, sentence, severity="error")

    _worker: Worker[None] = node.run_worker(work, exit_on_error=False)


def _start_thread(call: Callable[[], Result]) -> Future[Result]:
    # Textual's thread workers are joined at exit, so quitting would wait minutes for a compaction's proof.
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
