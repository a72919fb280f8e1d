"""Has an integration replace the history, with no key and no model call."""

import time
from collections.abc import Callable
from pathlib import Path

from coral_tui.bridge.presence import Presences
from coral_tui.bridge.tray import Tray
from coral_tui.reset.job import EndedError, Job, ReroutedError, log
from coral_tui.reset.proof import records_after
from coral_tui.reset.stage import Stage
from coral_tui.reset.target import Target
from coral_tui.wording import tokens
from harnesses import events
from harnesses.integration import Plan

_PICK_UP_SECONDS = 6


def failures(data_folder: Path) -> Tray[str]:
    """What an integration said of a plan that it could not apply, by the reset's id."""
    return Tray(data_folder, "failures", str)


class Replace(Stage):
    progress = "replacing its history in place"

    def __init__(self, plan: Callable[[Job], Plan]) -> None:
        self._plan = plan

    def steps(self, target: Target) -> tuple[str, ...]:
        return ("<nothing: its integration replaces the history in place>",)

    def carry_out(self, job: Job) -> None:
        reset, requests = job.reset, Tray(job.data_folder, "requests", Plan)
        try:
            if reset.step == "ready":
                if unwanted := job.why_unwanted():
                    raise EndedError(f"not reset: {unwanted}", "refused")
                plan = self._plan(job)
                job.advance("unconfirmed")
                requests.put(reset.session_id, plan)
                job.has_typed = True
                log(job.state, reset.agent_name, "info", f"resetting in place: {reset.reason}")
            self._await_proof(job, requests)
        finally:
            # A plan describes one moment, and must not be applied at a later one.
            requests.remove(reset.session_id)

    def _await_proof(self, job: Job, requests: Tray[Plan]) -> None:
        reset, asked_at = job.reset, time.monotonic()
        if self._is_proven(job):
            return
        for sight, _ in job.contact.waiting():
            if self._is_proven(job):
                return
            if error := failures(job.data_folder).get(str(reset.id)):
                failures(job.data_folder).remove(str(reset.id))
                raise self._broken(job, f"its integration failed: {error}")
            if sight.reading.state == "busy" and requests.remove(reset.session_id):
                raise EndedError("not reset: it has had a new prompt", "refused")
            if time.monotonic() - asked_at > _PICK_UP_SECONDS and requests.remove(reset.session_id):
                raise self._broken(job, "its integration did not answer")
        raise EndedError("the transcript does not show that its history was replaced")

    def _is_proven(self, job: Job) -> bool:
        reset = job.reset
        for record, _ in records_after(reset.harness, reset.transcript_path, reset.transcript_offset):
            for event in record.events:
                if isinstance(event, events.Compacted):
                    job.report(f"replaced {tokens(reset.tokens_before)} tokens of history in place")
                    return True
                if isinstance(event, events.Billed) and event.purpose == "turn":
                    error = failures(job.data_folder).get(str(reset.id))
                    failures(job.data_folder).remove(str(reset.id))
                    raise EndedError("it went on with its whole history" + (f": {error}" if error else ""))
        return False

    def _broken(self, job: Job, why: str) -> Exception:
        Presences(job.data_folder).forget(job.seat.process.pid, job.reset.session_id)
        return ReroutedError(why) if job.has_typed else EndedError(why)
