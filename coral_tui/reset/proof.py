"""Whether a compaction happened is for the transcript to say."""

import time
from contextlib import suppress
from pathlib import Path
from threading import Event

import harnesses
from coral_tui.processes import is_running
from coral_tui.seat import Seat
from coral_tui.store.journal import Reset, Step
from coral_tui.tmux.server import NoPaneError, NoServerError, TmuxError
from coral_tui.wording import tokens
from harnesses import events
from harnesses.reader import Cursor, read_records

_LOOK_SECONDS = 0.25
# The slowest compactions on record take about 17 minutes.
_PATIENCE_SECONDS = 30 * 60
# How long an agent may sit at its prompt with nothing to show. Transcripts lag, and a loaded agent does.
_IDLE_PATIENCE_SECONDS = 15
_ERROR_PATIENCE_SECONDS = 2

Verdict = tuple[Step, str]


class Proof:
    """Reads what the transcript has gained since a reset began."""

    def __init__(self, reset: Reset) -> None:
        self._reset = reset
        self._parser = harnesses.transcript_files(reset.harness).parser()
        self._cursor = Cursor(offset=reset.transcript_offset)

    def verdict(self) -> Verdict | None:
        if not self._reset.transcript_path:
            return None
        with suppress(OSError):
            for record in read_records(Path(self._reset.transcript_path), self._parser, self._cursor):
                for event in record.events:
                    if isinstance(event, events.Compacted):
                        before = self._reset.tokens_before
                        return "done", f"compacted from {tokens(before)} tokens" if before else "compacted"
                    if isinstance(event, events.CompactionFailed | events.Limited):
                        return "failed", f"the compaction failed: {event.message}"
        return None


def await_verdict(seat: Seat, reset: Reset, stopping: Event) -> Verdict | None:
    """Wait for the end of a compaction that has been asked for. None if we are stopped first."""
    proof = Proof(reset)
    started = working_at = time.monotonic()
    while not (verdict := proof.verdict()):
        if stopping.wait(_LOOK_SECONDS):
            return None
        try:
            sight = seat.look()
        except (NoPaneError, NoServerError):
            return proof.verdict() or ("failed", "the pane closed before the compaction finished")
        except TmuxError:
            sight = None
        now = time.monotonic()
        if not is_running(seat.process):
            return proof.verdict() or ("failed", "the agent exited before the compaction finished")
        if now - started > _PATIENCE_SECONDS:
            return "failed", "no compaction showed in the transcript in 30 minutes"
        if sight is None or sight.reading.state in ("busy", "compacting", "unknown"):
            working_at = now
        elif now - working_at > _ERROR_PATIENCE_SECONDS and (
            error := seat.harness.compaction_error(sight.screen)
        ):
            return proof.verdict() or ("failed", f"the compaction failed: {error}")
        elif now - working_at > _IDLE_PATIENCE_SECONDS:
            if seat.harness.holds_only(sight.reading, reset.line):
                return "failed", "the line was not submitted, and is still in the input"
            if not reset.transcript_path:
                return "unproven", "the line was sent, but there is no known transcript to prove it by"
            return proof.verdict() or ("failed", "the line was sent, but the transcript shows no compaction")
    return verdict
