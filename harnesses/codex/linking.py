"""Which thread each pane shows.

A pane can only show a thread that is loaded, and each loaded thread has a lock file. An embedded Codex
holds its own locks; the daemon holds everyone's. Both keep a thread for a minute after its pane has left it,
so the title and the chat choose among them.
"""

import copy
from collections import deque
from collections.abc import Sequence

from msgspec import Struct

from harnesses import events as ev
from harnesses.codex.clues import Clues, Threads, created_at
from harnesses.codex.rollouts import codex_home, rollouts_in
from harnesses.contract import Link, Look, Sighting
from harnesses.conversation import Conversation
from harnesses.matching import best_matches, contested, eliminate, letters

_FRESH = Link("fresh", "its thread has had no message yet")
_BY_NAME = "its title shows the thread's name"


class _Claim(Struct):
    threads: set[str]
    evidence: str
    is_guess: bool = False  # nothing on screen speaks for any of them


def link(sightings: Sequence[Sighting], look: Look) -> list[Link]:
    homes = [sighting.process.cwd / codex_home(sighting.process.environ) for sighting in sightings]
    links: dict[int, Link] = {}
    for home in set(homes):
        threads = Threads(rollouts_in(home))
        panes = {n: Clues(sighting, threads) for n, sighting in enumerate(sightings) if homes[n] == home}
        links |= _link_home(panes, threads, look)
    return [links[n] for n in range(len(sightings))]


def _link_home(panes: dict[int, Clues], threads: Threads, look: Look) -> dict[int, Link]:
    links = {n: stated for n, pane in panes.items() if (stated := _stated(pane))}
    # A thread has one writer, so what an embedded Codex holds is nobody else's.
    embedded = {thread for pane in panes.values() for thread in pane.held}
    incumbents = {pane.incumbent for pane in panes.values()}
    claims = {n: _Claim({link.transcript.session_id}, "") for n, link in links.items() if link.transcript}
    for n, pane in panes.items():
        if n not in links:
            claim = _claim(pane, pane.held or _within_reach(pane) - embedded, look)
            if isinstance(claim, Link):
                links[n] = claim
            else:
                claims[n] = _held_over(claim, pane, incumbents)

    proven = {
        t
        for claim in claims.values()
        if len(claim.threads) == 1 and not claim.is_guess
        for t in claim.threads
    }
    left = eliminate(
        {n: claim.threads - proven if claim.is_guess else claim.threads for n, claim in claims.items()}
    )
    doubtful = contested(left)
    for n in claims.keys() - links.keys():
        if len(left[n]) != 1:
            why = f"{len(left[n])} threads fit what it shows" if left[n] else "no thread fits what it shows"
            links[n] = Link("tie", why)
            continue
        (thread,) = left[n]
        keepers = [other for other in left if left[other] == {thread} and panes[other].incumbent == thread]
        if n in doubtful and keepers != [n]:
            links[n] = Link("tie", "another pane seems to show the same thread")
        else:
            evidence = (
                claims[n].evidence if claims[n].threads == left[n] else "the other threads are other panes'"
            )
            links[n] = Link("inferred", evidence, threads.transcript(thread))
    return links


def _stated(pane: Clues) -> Link | None:
    """The link, where Codex leaves no doubt."""
    threads = pane.threads
    if pane.command.is_remote:
        return Link("tie", "its threads are kept on another server")
    if pane.id_start:
        shown = {thread for thread in threads.paths if thread.startswith(pane.id_start)}
        evidence = "its title or footer shows the thread's id"
    elif len(pane.held) == 1:
        shown, evidence = pane.held & threads.paths.keys(), "its process holds the thread open"
    else:
        return None
    if len(shown) > 1:
        return None
    return Link("exact", evidence, threads.transcript(shown.pop())) if shown else _FRESH


def _within_reach(pane: Clues) -> set[str]:
    """The threads that a pane which holds none itself might show. An unwritten one could be in any folder."""
    threads = pane.threads
    possible = threads.loaded or (
        threads.written_since(pane.started_at)
        | (threads.paths.keys() & {pane.incumbent or "", *filter(pane.shows_name_of, threads.names)})
    )
    return {
        thread
        for thread in possible
        if threads.header(thread).is_interactive
        and (
            thread not in threads.paths
            or thread == pane.incumbent
            or pane.is_in_folder(thread)
            or pane.shows_name_of(thread)
        )
    }


def _claim(pane: Clues, reachable: set[str], look: Look) -> _Claim | Link:
    threads = pane.threads
    named = set(filter(pane.shows_name_of, reachable))
    written = (named or reachable) & threads.paths.keys()
    if pane.chat.is_blank:
        if not named or named != written:
            return _FRESH
        # `/clear NAME` writes an empty rollout. Ctrl+L blanks the screen of a thread that goes on.
        originals = (thread for thread in written if not threads.header(thread).forked_from_id)
        empty = {thread for thread in originals if not look(threads.transcript(thread)).recent}
        return _Claim(empty or written, _BY_NAME)
    if named and len(written) == 1:
        return _Claim(written, _BY_NAME)
    conversations = {thread: _as_shown(thread, written, threads, look) for thread in written}
    if matches := best_matches(pane.chat.lines, conversations) or _same_prompt(pane, conversations):
        return _Claim(
            _without_lookalike_forks(matches, pane), "its screen shows the thread's latest messages"
        )
    if named:
        return _Claim(written, _BY_NAME)
    return _without_evidence(pane, written, has_unwritten=reachable != written)


def _without_evidence(pane: Clues, written: set[str], has_unwritten: bool) -> _Claim | Link:
    # A dialog may cover a new thread, and a first message shows before it is written.
    may_be_new = not pane.has_composer or pane.chat.has_banner
    if may_be_new and pane.was_fresh and (has_unwritten or not pane.threads.loaded):
        return _FRESH
    may_have_none = not pane.has_composer and pane.incumbent not in written
    if may_have_none or (may_be_new and has_unwritten):
        return Link("tie", "nothing on screen shows which thread it is")
    return _Claim(written, "it is the only thread open in its folder", is_guess=True)


def _same_prompt(pane: Clues, conversations: dict[str, Conversation]) -> set[str]:
    """For messages too short to be searched for."""
    shown = [ev.Said("user", prompt.strip()) for prompt in pane.chat.prompts[-1:]]
    return {thread for thread, chat in conversations.items() if shown and shown[0] in chat.recent}


def _as_shown(thread: str, candidates: set[str], threads: Threads, look: Look) -> Conversation:
    """A fork's screen starts with its parent's messages, which its rollout does not repeat."""
    conversation = look(threads.transcript(thread))
    parent = threads.header(thread).forked_from_id
    if (
        parent
        and parent < thread
        and parent in threads.paths
        and (parent in candidates or not conversation.recent)
    ):
        inherited = _as_shown(parent, candidates, threads, look).recent
        conversation = copy.copy(conversation)
        conversation.recent = deque([*inherited, *conversation.recent])
    return conversation


def _without_lookalike_forks(matches: set[str], pane: Clues) -> set[str]:
    """A new fork says so under its banner and under its last message."""
    forks = {thread for thread in matches if pane.threads.header(thread).forked_from_id in matches}
    if any(letters(line).startswith(("threadforkedfrom", "forkcreated")) for line in pane.chat.lines):
        return forks or matches
    return matches - forks or matches if pane.chat.has_banner else matches


def _held_over(claim: _Claim, pane: Clues, incumbents: set[str | None]) -> _Claim:
    """Keep a pane's thread while it fits, unless the pane may have moved on to a newer one that does."""
    incumbent = pane.incumbent
    if incumbent is None or incumbent not in claim.threads or len(claim.threads) == 1:
        return claim
    since = max(created_at(incumbent), pane.started_at)
    if any(created_at(rival) > since for rival in claim.threads - incumbents):
        return claim
    return _Claim({incumbent}, "it showed or resumed this thread, which still fits", claim.is_guess)
