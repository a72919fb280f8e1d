"""Finds a pane's conversation from the presence locks that its process holds."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from harnesses.antigravity.files import CONVERSATION_ID, transcript_in
from harnesses.contract import Link, Look, Process, Sighting
from harnesses.conversation import Conversation
from harnesses.files import Transcript

_SHORTEST_QUOTE = 12
_LONGEST_QUOTE = 40


def link_all(sightings: Sequence[Sighting], look: Look) -> list[Link]:
    links = [_link(sighting, look) for sighting in sightings]
    claims = Counter(link.transcript for link in links if link.transcript)
    return [
        Link("tie", "another pane has the same conversation open")
        if link.transcript and claims[link.transcript] > 1
        else link
        for link in links
    ]


def _held(process: Process) -> dict[Transcript, float]:
    """Each conversation whose lock is open, and when that lock was made."""
    held = {}
    for path in process.open_files():
        if path.match("presence/*.lock") and re.fullmatch(CONVERSATION_ID, path.stem):
            transcript = transcript_in(path.parents[1] / "brain", path.stem)
            held[transcript] = 0.0
            with suppress(OSError):
                held[transcript] = path.stat().st_mtime
    return held


def _link(sighting: Sighting, look: Look) -> Link:
    held = _held(sighting.process)
    if not held:
        return Link("fresh", "it holds no conversation's lock yet")
    if len(held) == 1:
        return Link("exact", "it holds this conversation's lock", *held)

    # The old lock may outlast a /clear or a /resume.
    conversations = {transcript: look(transcript) for transcript in held}
    latest = _only_highest({one: max(held[one], conversations[one].active_at or 0.0) for one in held})
    if latest and not conversations[latest].recent:
        return Link("exact", "its newest lock is on a conversation that has just begun", latest)
    shown = _letters("".join(sighting.screen.lines))
    positions = {one: _last_position(conversations[one], shown) for one in held}
    if lowest := _only_highest(positions):
        evidence = "it holds this conversation's lock, and shows its messages"
        return Link("exact" if lowest == latest else "inferred", evidence, lowest)
    previous = sighting.previous
    if previous and latest and previous.transcript == latest:
        return previous
    return Link("tie", f"it holds the locks of {len(held)} conversations")


def _only_highest(scores: dict[Transcript, float]) -> Transcript | None:
    first, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    return first if scores[first] > scores[second] else None


def _last_position(conversation: Conversation, shown: str) -> float:
    endings = (_letters(said.text)[-_LONGEST_QUOTE:] for said in conversation.recent)
    return max((shown.rfind(ending) for ending in endings if len(ending) >= _SHORTEST_QUOTE), default=-1)


def _letters(text: str) -> str:
    """What is left of a message whichever way it is wrapped and its Markdown is drawn."""
    return re.sub(r"[\W_]+", "", text)
