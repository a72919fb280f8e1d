"""Start from a constructed context, which no model wrote."""

import time

from msgspec import structs

from coral_tui.errors import CoralError
from coral_tui.reset.clearing import RESTORE, Clear, Deliver, clear_refusal
from coral_tui.reset.constructing import Subject, construct
from coral_tui.reset.in_place import Replace
from coral_tui.reset.job import EndedError, Job
from coral_tui.reset.stage import Mode
from coral_tui.reset.target import Target
from coral_tui.store.outbox import Delivery
from harnesses.integration import Plan


def subject_of(target: Target) -> Subject:
    transcript = target.transcript
    return Subject(
        harness=target.seat.harness.name,
        session_id=transcript.session_id if transcript else "",
        transcript_path=str(transcript.path) if transcript else "",
        cwd=str(target.seat.process.cwd),
        name=target.name,
        team_id=target.team_id,
        rules=target.rules,
        memory_path=target.memory_path,
    )


class _ClearForWake(Clear):
    def carry_over(self, job: Job) -> Delivery:
        delivery = super().carry_over(job)
        delivery.takes_message = True
        return delivery


def _context(job: Job, rules: str) -> str:
    subject = structs.replace(subject_of(job.contact.target), rules=rules)
    try:
        return construct(subject, job.data_folder, time.time(), exact=False).text
    except CoralError as error:
        raise EndedError(f"not reset: {error}") from None


def _first_input(job: Job) -> str:
    return _context(job, rules="")  # every carry-over gets them anyway


def _plan(job: Job) -> Plan:
    return Plan(job.reset.id, _context(job, job.contact.target.rules))


def _refusal(target: Target) -> str | None:
    if target.is_fresh:
        return "it has no conversation yet"
    return target.clear_obstacle if target.can_replace else clear_refusal(target)


MODE = Mode(
    "Start from about 10k tokens built from its memory, messages, files and actions, with no model call.",
    (_ClearForWake(_first_input), *RESTORE, Deliver("context", "<its constructed context>")),
    _refusal,
    in_place=(Replace(_plan),),
)
