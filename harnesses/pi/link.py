"""Settles which session each Pi pane shows. Pi names none, so every link is inferred."""

from collections.abc import Sequence

from harnesses.contract import Link, Look, Sighting
from harnesses.matching import contested, eliminate
from harnesses.pi.evidence import Pane, prefer
from harnesses.pi.sessions import Folders, Session


def link(sightings: Sequence[Sighting], look: Look, folders: Folders) -> list[Link]:
    panes = [Pane(sighting, folders, look) for sighting in sightings]
    found = eliminate({pane: pane.candidates() for pane in panes})
    found = eliminate({pane: _break_tie(pane, found) for pane in panes})
    doubtful = contested(found)
    links = {pane: _from_evidence(pane, found[pane], pane in doubtful) for pane in panes if found[pane]}
    unplaced = [pane for pane in panes if pane not in links]
    claimed = {session for sessions in found.values() for session in sessions}
    return [links.get(pane) or _without_evidence(pane, claimed, unplaced) for pane in panes]


def _break_tie(pane: Pane, found: dict[Pane, set[Session]]) -> set[Session]:
    """Among sessions that look alike, a binding holds, unless this pane may have moved on to a later one."""
    recent = prefer(found[pane], pane.is_recent)
    if pane.bound not in found[pane]:
        return recent
    elsewhere = {session for other, sessions in found.items() if other is not pane for session in sessions}
    # A file's name starts with the time that its session began.
    name = pane.bound.transcript.path.name
    moved_on = any(
        pane.is_recent(session) and session.transcript.path.name > name for session in recent - elsewhere
    )
    return found[pane] if moved_on else {pane.bound}


def _from_evidence(pane: Pane, sessions: set[Session], doubtful: bool) -> Link:
    if len(sessions) > 1:
        return Link("tie", f"{len(sessions)} sessions fit this pane equally well")
    if doubtful:
        return Link("tie", "another pane shows the same session")
    evidence = "the footer's totals are its own" if pane.shows_totals else "its last message is on screen"
    return Link("inferred", evidence, next(iter(sessions)).transcript)


def _without_evidence(pane: Pane, claimed: set[Session], unplaced: list[Pane]) -> Link:
    if pane.footer and pane.footer.nothing_billed:
        return Link("fresh", "the footer shows no request yet")
    if pane.shows_totals:
        return Link("tie", "no session file has the footer's totals")
    if pane.was_cleared:
        return Link("fresh", "a new session has just started")
    if pane.bound and pane.bound not in claimed:
        return Link("inferred", "it was linked before the footer was hidden", pane.bound.transcript)
    free = [session for session in pane.sessions if session not in claimed]
    recent = list(filter(pane.is_recent, free))
    if not free or (not recent and pane.previous and pane.previous.certainty == "fresh"):
        return Link("fresh", "no session file has been written for it")
    if len(recent) == 1 and not any(recent[0] in other.sessions for other in unplaced if other is not pane):
        return Link("inferred", "it is the only session written since Pi started", recent[0].transcript)
    return Link("tie", "the footer is hidden, and nothing on screen names a session")
