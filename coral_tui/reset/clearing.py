"""The stages that every clearing mode shares: clear, bring back the settings, deliver the carry-over."""

from collections.abc import Callable
from contextlib import suppress

from coral_tui.errors import NotSafeError
from coral_tui.reset import keyboard, texts
from coral_tui.reset.contact import PausedError
from coral_tui.reset.courier import Courier
from coral_tui.reset.job import EndedError, Job
from coral_tui.reset.proof import is_input, records_after
from coral_tui.reset.stage import Stage, TypedStage
from coral_tui.reset.target import Target
from coral_tui.seat import Sight
from coral_tui.store.outbox import Delivery, get_delivery
from coral_tui.wording import tokens
from harnesses import events
from harnesses.contract import Setting


def clear_refusal(target: Target) -> str | None:
    if target.is_tie:
        return "its transcript is ambiguous, so a clear could not be proven"
    if target.clear_obstacle:
        return target.clear_obstacle
    harness = target.seat.harness
    lines = (harness.clear_line, *harness.restoring_lines(target.facts).values())
    return None if all(target.can_show(line) for line in lines) else keyboard.TOO_SMALL


class Clear(TypedStage):
    progress, subject = "clearing", "the clear"

    def __init__(self, first_input: Callable[[Job], str]) -> None:
        """`first_input` builds what the new conversation starts from, without the team's rules."""
        self._first_input = first_input

    def steps(self, target: Target) -> tuple[str, ...]:
        return () if target.is_fresh else (target.seat.harness.clear_line,)

    def line(self, job: Job) -> str | None:
        target = job.contact.settled()
        if target.is_fresh and (not job.reset.stage or job.reset.delivery_id):
            job.report("it was already clear")
            if not job.reset.delivery_id:
                job.advance("ready", self.carry_over(job))
            return None
        job.reset.facts = target.facts
        return job.seat.harness.clear_line

    def check(self, job: Job) -> None:
        super().check(job)
        reset, target = job.reset, job.contact.fresh()
        if _session_of(target) != reset.session_id:
            raise NotSafeError("it has moved to another conversation")
        for record, _ in records_after(reset.harness, reset.transcript_path, reset.transcript_offset):
            if any(is_input(event) or isinstance(event, events.TurnStarted) for event in record.events):
                raise NotSafeError("it has had a new prompt")
        if refusal := clear_refusal(target):
            raise NotSafeError(refusal)

    def carry_over(self, job: Job) -> Delivery:
        return job.carry_over(self._first_input(job))

    def carry_out(self, job: Job) -> None:
        if job.reset.step == "left" and not self.is_proven(job) and job.contact.target.obstacle:
            raise PausedError(f"{job.reset.line} was left in the input, and {job.contact.target.obstacle}")
        super().carry_out(job)

    def is_proven(self, job: Job) -> bool:
        if not self._has_moved_on(job):
            return False
        if job.contact.target.is_fresh and not job.seat.harness.shows_new_session(job.seat.look().screen):
            return False
        return self._report(job)

    def not_submitted(self, job: Job, why: str) -> Exception:
        # A person may still submit it, so the carry-over must stay until we know.
        job.advance("left")
        return PausedError(f"{job.reset.line} was left in the input, as {why}")

    def unproven(self, job: Job, sight: Sight) -> None:
        if self._has_moved_on(job):
            self._report(job)
        elif job.contact.target.is_tie:
            job.report("the clear could not be proven")
        elif sight.reading.state == "idle":
            raise EndedError("not reset: the clear did not happen", drop=True)
        else:
            raise self.not_submitted(job, sight.reading.reason)

    def _has_moved_on(self, job: Job) -> bool:
        target = job.contact.latest()
        return not target.is_tie and _session_of(target) != job.reset.session_id

    def _report(self, job: Job) -> bool:
        before = job.reset.tokens_before
        job.report(f"cleared from {tokens(before)} tokens" if before else "cleared")
        return True


class Restore(TypedStage):
    """Its command is harmless to repeat, so whatever gets in the way, it is tried again later."""

    subject = "its reset"

    def __init__(self, setting: Setting) -> None:
        self._setting, self.progress = setting, f"restoring the {setting}"

    def steps(self, target: Target) -> tuple[str, ...]:
        line = target.seat.harness.restoring_lines(target.facts).get(self._setting)
        return (line,) if line and not target.is_fresh else ()

    def line(self, job: Job) -> str | None:
        line = job.seat.harness.restoring_lines(job.reset.facts).get(self._setting)
        was_cleared = bool(job.reset.line)
        if not line or not was_cleared:
            return None
        # Until it is back at its prompt, the screen may still show the old session's settings.
        job.contact.settled()
        return None if self.is_proven(job) else line

    def check(self, job: Job) -> None:
        """After a clear there is no way back, so this is wanted however late it comes."""

    def carry_out(self, job: Job) -> None:
        if job.reset.step == "pasting" and job.seat.look().reading.safe_to_type:
            job.reset.step = "ready"
        super().carry_out(job)

    def is_proven(self, job: Job) -> bool:
        return job.seat.harness.shows_setting(job.seat.look().screen, self._setting, job.reset.facts)

    def not_pasted(self, job: Job, why: str) -> Exception:
        return PausedError(f"the {self._setting} is not restored yet, as {why}")

    def not_submitted(self, job: Job, why: str) -> Exception:
        job.advance("pasting")
        return self.not_pasted(job, why)

    def unproven(self, job: Job, sight: Sight) -> None:
        job.report(f"check its {self._setting}, which may have changed")


class Deliver(Stage):
    """Tries the carry-over at once. If that cannot be done now, it stays first in the outbox."""

    def __init__(self, noun: str, example: str) -> None:
        self._noun, self._example, self.progress = noun, example, f"delivering the {noun}"

    def steps(self, target: Target) -> tuple[str, ...]:
        return (texts.plain(texts.with_rules(target.rules, self._example)),)

    def carry_out(self, job: Job) -> None:
        delivery = get_delivery(job.state, job.reset.delivery_id)
        if delivery is None or delivery.step == "riding":
            return
        if delivery.step == "waiting":
            with suppress(NotSafeError):
                job.contact.settled()
        if delivery.is_open:
            Courier(delivery, job.contact, job.data_folder, job.state).attempt()
        if delivery.is_open:
            job.report(f"the {self._noun} waits, as {delivery.outcome}")
        elif delivery.step == "delivered":
            job.report(f"the {self._noun} was delivered")
        elif delivery.step == "cancelled" and delivery.task_id is not None:
            job.report(delivery.outcome)
        else:
            step = delivery.step
            raise EndedError(
                f"the {self._noun}: {delivery.outcome}", step if step == "unproven" else "failed"
            )


RESTORE = (Restore("model"), Restore("thinking level"))


def _session_of(target: Target) -> str:
    return target.transcript.session_id if target.transcript else ""
