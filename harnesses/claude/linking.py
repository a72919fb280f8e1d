"""Finds the transcript that each pane shows."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from harnesses.claude import lineage
from harnesses.claude.files import find_session, modified_at, transcript_at
from harnesses.claude.pid_file import PidFile, config_of, read_pid_file
from harnesses.contract import Link, Look, Sighting

_LONGEST_PROJECT_NAME = 200


class _Pane(Struct):
    sighting: Sighting
    pid_file: PidFile | None
    project: Path


def link_panes(sightings: Sequence[Sighting], look: Look) -> list[Link]:
    panes = []
    for sighting in sightings:
        pid_file = read_pid_file(sighting.process)
        cwd = pid_file.cwd if pid_file and pid_file.cwd else str(sighting.process.cwd)
        panes.append(_Pane(sighting, pid_file, config_of(sighting.process) / "projects" / project_name(cwd)))
    links = []
    for pane in panes:
        neighbours = [other for other in panes if other is not pane and other.project == pane.project]
        if pane.pid_file:
            links.append(_by_pid_file(pane, pane.pid_file, neighbours, look))
        else:
            links.append(_by_elimination(pane, neighbours))
    return links


def project_name(cwd: str) -> str:
    """The CLI's folder for a directory. It works in JavaScript, so on UTF-16 units and 32-bit integers."""
    encoded = unicodedata.normalize("NFC", cwd).encode("utf-16-le", "replace")
    units = memoryview(encoded).cast("H")
    name = re.sub(r"[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_PROJECT_NAME:
        return name
    digest = 0
    for unit in units:
        digest = (digest * 31 + unit) % 2**32
    digest, suffix = min(digest, 2**32 - digest), ""
    while digest:
        digest, digit = divmod(digest, 36)
        suffix = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + suffix
    return f"{name[:_LONGEST_PROJECT_NAME]}-{suffix}"


def _by_pid_file(pane: _Pane, pid_file: PidFile, neighbours: list[_Pane], look: Look) -> Link:
    expected = transcript_at(pane.project / f"{pid_file.session_id}.jsonl")
    previous = pane.sighting.previous.transcript if pane.sighting.previous else None
    if modified_at(expected.path):
        transcript = expected
    elif previous and previous.session_id == expected.session_id and modified_at(previous.path):
        transcript = previous
    elif moved := find_session(config_of(pane.sighting.process), pid_file.session_id):
        transcript = moved
    else:
        return Link("fresh", "the session has no transcript yet", expected)

    started_at, claimed = pane.sighting.process.started_at, _claimed(neighbours)
    if transcript.session_id in claimed:
        return Link("tie", "another pane has the same session open", transcript)
    successor = _proven_successor(transcript.path, started_at)
    if successor and successor.stem not in claimed:
        return Link("exact", "began as the session in its pid file was cleared", transcript_at(successor))
    if not pid_file.follows_clears:
        since = max(look(transcript).active_at or 0.0, started_at)
        clears = lineage.clears_since(transcript.path.parent, since)
        unclaimed = [path for path in clears if path.stem not in claimed and path != transcript.path]
        if unclaimed and neighbours:
            return Link("tie", "one of the agents in this directory was cleared", transcript)
        if unclaimed:
            newest = max(unclaimed, key=lambda path: clears[path].latest)
            return Link("inferred", "the only agent in a directory that saw a clear", transcript_at(newest))
    return Link("exact", "named in its pid file", transcript)


def _proven_successor(path: Path, started_at: float) -> Path | None:
    """The open session at the end of the clears that this process made from `path`."""
    visited = [path]
    while (left_at := lineage.closed_at(path)) is not None:
        if left_at < started_at:
            return None
        clears = lineage.clears_since(path.parent, left_at)
        began = [other for other, clear in clears.items() if clear.spans(left_at) and other not in visited]
        if len(began) != 1:
            return None
        visited.append(path := began[0])
    return path if len(visited) > 1 else None


def _by_elimination(pane: _Pane, neighbours: list[_Pane]) -> Link:
    """With no pid file, as during the start-up questions and in old versions."""
    process = pane.sighting.process
    if (config_of(process) / "sessions").is_dir() and not _named_on_command_line(process.argv):
        # This version keeps pid files, so the transcripts here may well be those of agents outside tmux.
        return Link("fresh", "it has not started a session yet")
    claimed = _claimed(neighbours)
    written = lineage.written_since(pane.project, process.started_at)
    candidates = [path for path in written if path.stem not in claimed]
    named = find_session(config_of(process), _named_on_command_line(process.argv))
    if named and not any(lineage.opening_clear(path) for path in candidates if path != named.path):
        return Link("inferred", "named on its command line", named)
    if not candidates:
        return Link("fresh", "the session has no transcript yet")
    if len(candidates) == 1 and all(other.pid_file for other in neighbours):
        return Link("inferred", "the only transcript written since it started", transcript_at(candidates[0]))
    return Link("tie", "it has no pid file, and the transcripts in its directory may be another agent's")


def _claimed(panes: list[_Pane]) -> set[str]:
    return {
        pane.pid_file.session_id if pane.pid_file else _named_on_command_line(pane.sighting.process.argv)
        for pane in panes
    }


def _named_on_command_line(argv: Sequence[str]) -> str:
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    options = ["--session-id"] if "--fork-session" in words else ["--session-id", "--resume", "-r"]
    return next((words[words.index(option) + 1] for option in options if option in words[:-1]), "")
