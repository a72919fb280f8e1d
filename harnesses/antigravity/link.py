"""Finds a pane's conversation from the presence locks that its process holds."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from harnesses.antigravity.files import CONVERSATION_ID, transcript_in
from harnesses.contract import Link, Look, Process, Sighting
from harnesses.files import Transcript
from harnesses.matching import shows_latest

_ONE_LOCK = "it holds this conversation's lock"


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
        return Link("exact", _ONE_LOCK, *held)
    if current := _current_of_several(held, sighting, look):
        return Link("exact", "of the locks that it holds, this conversation's was used last", current)
    return Link("tie", f"it holds the locks of {len(held)} conversations")


def _current_of_several(held: dict[Transcript, float], sighting: Sighting, look: Look) -> Transcript | None:
    """The old lock may outlast a /clear or a /resume."""
    used_at = {one: max(made_at, look(one).active_at or 0.0) for one, made_at in held.items()}
    latest, runner_up, *_ = sorted(used_at, key=used_at.__getitem__, reverse=True)
    if used_at[latest] == used_at[runner_up]:
        return None
    if not look(latest).recent:
        return latest
    # A /resume touches no file until the next prompt, so the times alone may name the one just left.
    shown = {one for one in held if shows_latest(sighting.screen.lines, look(one))}
    previous = sighting.previous
    followed = previous is not None and previous.transcript == latest and previous.evidence != _ONE_LOCK
    return latest if shown == {latest} or (followed and (latest in shown or not shown)) else None
