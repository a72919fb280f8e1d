"""How fast a constructed context is built, and how many of the next files it names.

python benchmarks/constructed.py [claude=FOLDER] [codex=FOLDER] [pi=FOLDER]
"""

import argparse
import posixpath
import re
import statistics
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import msgspec
from corpus import generate
from measuring import print_table, sandbox, seconds

from coral_tui.context.blocks import file_names
from coral_tui.context.layout import parts, safe
from coral_tui.context.material import USER, Message
from coral_tui.reset import workspace
from coral_tui.reset.attribution import attributed
from coral_tui.reset.constructing import Subject, construct
from harnesses import events as ev
from harnesses import transcript_files
from harnesses.reader import Cursor, read_records

IDLE_SECONDS = 3600
NEXT_ACTIONS = 40
REPEATS = 15
# The sessions' workspaces are not at hand, so a name with one of these endings is taken to be a file.
FILE = re.compile(r"\w\.(?:go|mod|py|rs|[jt]sx?|mjs|md|jsonl?|toml|ya?ml|sh|txt|html|css|sql|pkl|lock|log)$")
OPENED = ("read", "written")
COLUMNS = ("", "Cuts", "Files", "Ceiling", "Named", "Of ceiling", "Of touched", "Request", "Tokens", "Names")
ONE_RUN = """import sys, time, pathlib, msgspec
from coral_tui.reset.constructing import Subject, construct
construct(msgspec.json.decode(sys.argv[1], type=Subject), pathlib.Path.home(), time.time())"""


class Cut(NamedTuple):
    held_out: bool
    touched: int
    ceiling: int
    named: int
    touched_before: int
    named_of_those: int
    has_request: bool
    tokens: int
    names_tokens: int


def measure_time(folder: Path) -> None:
    generate(folder, 100e6)
    sessions = sorted(folder.glob("projects/*/*.jsonl"), key=lambda path: path.stat().st_size)
    # Joined into one conversation, whose last megabyte is the small transcript.
    pieces, last_id = [], b"null"
    for session in sessions:
        pieces.append(session.read_bytes().replace(b'"parentUuid":null', b'"parentUuid":' + last_id))
        last_id = re.findall(rb'"uuid":("[^"]+")', pieces[-1])[-1]
    whole_text = b"".join(pieces)
    rows = []
    for megabytes in (1, 100):
        path = folder / f"{megabytes}.jsonl"
        path.write_bytes(whole_text[-megabytes * 10**6 :].partition(b"\n")[2])
        subject = Subject("claude", path.stem, str(path), str(folder), "ada", 1, "")
        times = []
        for _ in range(REPEATS):
            start = time.process_time()
            construct(subject, folder, time.time())
            times.append(time.process_time() - start)
        with sandbox({}) as box:
            command = [sys.executable, "-c", ONE_RUN, msgspec.json.encode(subject).decode()]
            whole = box.median_seconds(command, 5)
        rows.append((f"{megabytes} MB", seconds(statistics.median(times)), seconds(whole)))
    print_table(("Transcript", "Building, CPU", "In a new process, wall"), rows)


def touched_by(call: ev.ToolCalled, cwd: str) -> set[str]:
    """Relative to `cwd` where they are inside it."""
    words = re.split(r"""[\s'"=;|&()<>,:]+""", call.command.partition("<<")[0])
    named = [word for word in words if FILE.search(word) and re.fullmatch(r"[\w./~@+-]+", word)]
    return {posixpath.normpath(path).removeprefix(f"{cwd}/") for path in (*call.paths, *named)}


def appears(path: str, text: str) -> bool:
    return path in text and bool(re.search(rf"{re.escape(path)}(?<![\w-].{{{len(path)}}})(?!\w)", text))


def cuts_of(harness: str, path: Path, folder: Path) -> Iterator[Cut]:
    cursor = Cursor()
    timeline = [
        (cursor.offset, record.time, event)
        for record in read_records(path, transcript_files(harness).parser(), cursor)
        for event in record.events
    ]
    cwd = next((event.cwd for _, _, event in timeline if isinstance(event, ev.Described) and event.cwd), "")
    earlier: list[str] = []
    touched_before: set[str] = set()
    request, end, active_at = "", 0, 0.0
    for place, (offset, when, event) in enumerate(timeline):
        said = isinstance(event, ev.Said) and event.role in ("user", "notice") and not event.shell
        prompt = said and attributed(Message(when, USER * (event.role == "user"), event.text.strip()))
        if prompt and request and active_at and when - active_at >= IDLE_SECONDS:
            calls = [e for _, _, e in timeline[place:] if isinstance(e, ev.ToolCalled)][:NEXT_ACTIONS]
            touched = set().union(*(touched_by(call, cwd) for call in calls))
            past = folder / path.name
            with path.open("rb") as file:
                past.write_bytes(file.read(end))
            context = construct(Subject(harness, path.stem, str(past), cwd, "ada", 1, ""), folder, when)
            past.unlink()
            listed = (name for part in parts(context.text) for name, _ in file_names.read(*part))
            shown, history = "\n".join([context.text, *listed]), "\n".join(earlier)
            ceiling = {name for name in touched if appears(name, history)}
            named = {name for name in ceiling if appears(name, shown)}
            yield Cut(
                zlib.crc32(path.name.encode()) % 2 == 1,
                *map(len, (touched, ceiling, named, ceiling & touched_before, named & touched_before)),
                safe(request) in context.text,
                context.tokens,
                sum(block.tokens for block in context.blocks if block.name == "file names"),
            )
        if isinstance(event, ev.ToolCalled):
            earlier.append(f"{event.arguments} {event.command}".replace("\\n", "\n"))
            touched_before |= touched_by(event, cwd)
        elif isinstance(event, ev.Said | ev.ToolReturned):
            earlier.append(event.text)
        if prompt and prompt.speaker == USER:
            request = prompt.text
        if prompt or isinstance(event, ev.ToolCalled | ev.ToolReturned) or _is_reply(event):
            end, active_at = offset, when


def _is_reply(event: ev.Event) -> bool:
    return isinstance(event, ev.Said) and event.role == "assistant"


def summary(name: str, cuts: list[Cut]) -> list[str]:
    _, touched, ceiling, named, before, named_before, requests, *_ = map(sum, zip(*cuts, strict=True))
    return [
        name,
        *map(str, (len(cuts), touched)),
        f"{ceiling / max(1, touched):.1%}",
        f"{named / max(1, touched):.1%}",
        f"{named / max(1, ceiling):.1%}",
        f"{named_before / max(1, before):.1%}",
        f"{requests} of {len(cuts)}",
        f"{statistics.median(cut.tokens for cut in cuts):,.0f}",
        f"{statistics.median(cut.names_tokens for cut in cuts):,.0f}",
    ]


def measure_recall(sources: list[str], folder: Path) -> None:
    pairs = [source.partition("=") for source in sources]
    paths = [(harness, path) for harness, _, root in pairs for path in sorted(Path(root).rglob("*.jsonl"))]
    with (
        patch.object(workspace, "is_file", lambda touch: touch.contact in OPENED or FILE.search(touch.path)),
        patch.object(workspace, "excerpt_of", lambda *_: None),
    ):
        cuts = [cut for harness, path in paths for cut in cuts_of(harness, path, folder)]
    halves = {
        "Tuning half": [cut for cut in cuts if not cut.held_out],
        "Held-out half": [cut for cut in cuts if cut.held_out],
    }
    print(f"{len(paths)} sessions\n")
    print_table(
        COLUMNS,
        [summary(name, half) for name, half in halves.items() if half],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", metavar="HARNESS=FOLDER", help="real transcripts")
    parser.add_argument("--no-timing", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not options.no_timing:
            measure_time(Path(folder))
        if options.sources:
            measure_recall(options.sources, Path(folder))


if __name__ == "__main__":
    main()
