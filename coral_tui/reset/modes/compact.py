"""The harness's own compaction."""

from coral_tui.reset import keyboard
from coral_tui.reset.job import EndedError, Job
from coral_tui.reset.proof import records_after
from coral_tui.reset.stage import Mode, TypedStage
from coral_tui.reset.target import Target
from coral_tui.seat import Sight
from coral_tui.wording import tokens
from harnesses import events
from harnesses.conversation import Conversation

_ERROR_PATIENCE_SECONDS = 2


class _Compact(TypedStage):
    progress, subject = "compacting", "the compaction"

    def steps(self, target: Target) -> tuple[str, ...]:
        return (target.seat.harness.compact_line,)

    def line(self, job: Job) -> str:
        return job.seat.harness.compact_line

    def is_proven(self, job: Job) -> bool:
        reset = job.reset
        for record, _ in records_after(reset.harness, reset.transcript_path, reset.transcript_offset):
            for event in record.events:
                if isinstance(event, events.Compacted):
                    before = reset.tokens_before
                    job.report(f"compacted from {tokens(before)} tokens" if before else "compacted")
                    return True
                if isinstance(event, events.CompactionFailed | events.Limited):
                    raise EndedError(f"the compaction failed: {event.message}")
        return False

    def watch(self, job: Job, sight: Sight, idle_seconds: float) -> None:
        if idle_seconds > _ERROR_PATIENCE_SECONDS and (
            error := job.seat.harness.compaction_error(sight.screen)
        ):
            raise EndedError(f"the compaction failed: {error}")

    def unproven(self, job: Job, sight: Sight) -> None:
        if not job.reset.transcript_path:
            raise EndedError("the line was sent, but there is no known transcript to prove it by", "unproven")
        raise EndedError("the line was sent, but the transcript shows no compaction")


def _refusal(target: Target) -> str | None:
    if target.is_fresh:
        return "it has no conversation yet"
    harness = target.seat.harness
    refusal = harness.cannot_compact(target.shown(), target.conversation or Conversation())
    return refusal or (None if target.can_show(harness.compact_line) else keyboard.TOO_SMALL)


MODE = Mode("Have the harness summarise the conversation.", (_Compact(),), _refusal)
