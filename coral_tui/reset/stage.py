"""A mode is a series of stages. Each can be taken up again from whatever step the journal last saved."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from coral_tui.errors import NotSafeError
from coral_tui.reset import keyboard
from coral_tui.reset.contact import GoneError
from coral_tui.reset.job import EndedError, Job, log
from coral_tui.reset.target import Target
from coral_tui.seat import Sight
from coral_tui.store.outbox import Delivery

LEFT_BEHIND = "our line may still be in the input"


class Stage(ABC):
    progress: str

    @abstractmethod
    def steps(self, target: Target) -> tuple[str, ...]:
        """What it would type. Text that is not known yet is in <brackets>."""

    @abstractmethod
    def carry_out(self, job: Job) -> None:
        """Return once it is done. EndedError ends the reset, and PausedError leaves it for later."""


class Mode(Struct, frozen=True):
    summary: str
    stages: tuple[Stage, ...]
    refusal: Callable[[Target], str | None]  # what is in the way of this mode, beside `Target.obstacle`
    in_place: tuple[Stage, ...] = ()  # for an agent whose integration can do it with no keys

    def goes_in_place(self, target: Target) -> bool:
        return bool(self.in_place) and target.can_replace

    def steps(self, target: Target) -> tuple[str, ...]:
        stages = self.in_place if self.goes_in_place(target) else self.stages
        return tuple(step for stage in stages for step in stage.steps(target))


class TypedStage(Stage):
    """Submits one line, and waits for proof of its effect."""

    subject: str  # as in "the pane closed before the compaction finished"

    @abstractmethod
    def line(self, job: Job) -> str | None:
        """None if there is no need to type anything."""

    @abstractmethod
    def is_proven(self, job: Job) -> bool:
        """Raises EndedError on proof that it failed."""

    @abstractmethod
    def unproven(self, job: Job, sight: Sight) -> None:
        """The agent has shown nothing for as long as we wait. Raise, or return to go on regardless."""

    def check(self, job: Job) -> None:
        """Raise NotSafeError to hold the line back. It is called before the paste, and again before Enter."""
        if unwanted := job.why_unwanted():
            raise NotSafeError(unwanted)

    def carry_over(self, job: Job) -> Delivery | None:
        """What to queue, in the transaction that commits to this line."""
        return None

    def watch(self, job: Job, sight: Sight, idle_seconds: float) -> None:
        """Raise EndedError for a failure that only the screen shows."""

    def not_pasted(self, job: Job, why: str) -> Exception:
        return EndedError(f"not reset: {why}", "failed" if job.reset.stage else "refused", drop=True)

    def not_submitted(self, job: Job, why: str) -> Exception:
        return EndedError(f"Enter was not pressed, as {why}; {LEFT_BEHIND}")

    def carry_out(self, job: Job) -> None:
        try:
            if job.reset.step == "ready":
                if not self._paste(job):
                    return
            elif self.is_proven(job):
                return
            elif job.reset.step == "unconfirmed":
                if self._await_proof(job, may_be_unsent=True):
                    return
                job.reset.step = "pasting"  # the crash came just before Enter
            if job.reset.step != "pasting" or self._submit(job):
                self._await_proof(job)
        except GoneError as gone:
            with suppress(GoneError):
                if job.reset.step != "ready" and self.is_proven(job):
                    return
            raise GoneError(f"{gone} before {self.subject} finished") from None

    def _paste(self, job: Job) -> bool:
        reset = job.reset
        try:
            if (line := self.line(job)) is None:
                return False
            self.check(job)
            reset.line = line
            job.advance("pasting", self.carry_over(job))
            keyboard.paste(job.seat, line)
        except NotSafeError as refusal:
            reset.step = "ready"
            raise self.not_pasted(job, str(refusal)) from None
        job.has_typed = True
        message = self.progress if reset.stage else f"resetting: {reset.reason}"
        log(job.state, reset.agent_name, "info", message, typed=line)
        return True

    def _submit(self, job: Job) -> bool:
        """False if a person has submitted our line themselves."""

        def before_enter() -> None:
            self.check(job)
            job.advance("unconfirmed")

        try:
            keyboard.submit(job.seat, job.reset.line, before_enter)
        except NotSafeError as refusal:
            if self.is_proven(job):
                return False
            raise self.not_submitted(job, str(refusal)) from None
        job.has_typed = True
        return True

    def _await_proof(self, job: Job, may_be_unsent: bool = False) -> bool:
        """False if `may_be_unsent`, and the line has sat alone in the input all along."""
        for sight, idle_seconds in job.contact.waiting():
            if self.is_proven(job):
                return True
            self.watch(job, sight, idle_seconds)
        sight = job.seat.look()
        if not job.seat.harness.holds_only(sight.reading, job.reset.line):
            self.unproven(job, sight)
        elif may_be_unsent:
            return False
        else:
            raise self.not_submitted(job, "the agent did not take it")
        return True
