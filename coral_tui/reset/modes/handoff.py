"""Ask for a note, save it, clear, and deliver it with the team's rules."""

from coral_tui.redact import redact
from coral_tui.reset import keyboard, texts
from coral_tui.reset.clearing import RESTORE, Clear, Deliver, clear_refusal
from coral_tui.reset.job import EndedError, Job
from coral_tui.reset.proof import holds_prompt, is_input, records_after
from coral_tui.reset.stage import Mode, TypedStage
from coral_tui.reset.target import Target
from coral_tui.seat import Sight
from coral_tui.store.journal import note_of, save_note
from harnesses import events


class _AskForNote(TypedStage):
    progress, subject = "asking for a note", "the note"

    def steps(self, target: Target) -> tuple[str, ...]:
        return (texts.NOTE_REQUEST,)

    def line(self, job: Job) -> str:
        return keyboard.showable(job.seat, texts.NOTE_REQUEST)

    def is_proven(self, job: Job) -> bool:
        reset = job.reset
        replies: list[str] | None = None  # until the request shows
        for record, end in records_after(reset.harness, reset.transcript_path, reset.transcript_offset):
            for event in record.events:
                if replies is None and holds_prompt(event, texts.NOTE_REQUEST):
                    replies = []
                elif replies is None:
                    continue
                elif is_input(event):
                    raise EndedError("not reset: it has had a new prompt")
                elif isinstance(event, events.Said) and event.role == "assistant":
                    replies.append(event.text)
                elif isinstance(event, events.TurnEnded):
                    save_note(job.state, reset, _note_from("\n".join(replies), event))
                    reset.transcript_offset = end
                    job.report("the note is saved")
                    return True
        return False

    def unproven(self, job: Job, sight: Sight) -> None:
        raise EndedError("not reset: the transcript shows no reply to the request for a note")


def _note_from(reply: str, ending: events.TurnEnded) -> str:
    if ending.outcome != "done":
        what = "was interrupted" if ending.outcome == "interrupted" else "failed"
        raise EndedError(f"not reset: the request for a note {what}")
    if (note := texts.note_in(reply)) is None:
        raise EndedError(f"not reset: it wrote no note, and replied: {reply.strip() or 'nothing'}")
    return redact(note)


def _first_input(job: Job) -> str:
    if (note := note_of(job.state, job.reset)) is None:
        raise EndedError("not reset: its note is no longer saved")
    return texts.note_text(note.text)


def _refusal(target: Target) -> str | None:
    return "it has no conversation yet" if target.is_fresh else clear_refusal(target)


MODE = Mode(
    "Ask for a note, clear, and hand the note back with the team's rules.",
    (_AskForNote(), Clear(_first_input), *RESTORE, Deliver("note", texts.note_text("<its note>"))),
    _refusal,
)
