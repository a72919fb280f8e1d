"""Index and search one corpus with coral-tui and its peers, and print the figures as Markdown."""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from corpus import Corpus, generate
from history_tools import EVERYTHING, OURS, OWN, PEERS, WORD, Tool
from measuring import (
    BenchmarkError,
    Cost,
    Sandbox,
    disk_bytes,
    megabytes,
    print_table,
    progress,
    sandbox,
    seconds,
)

COMMON_WORD = "return"
KINDS = ("rare", "common")


class Result(NamedTuple):
    name: str
    first: Cost
    again: Cost
    disk_bytes: int
    search_seconds: dict[str, dict[str, float]]  # by what is searched, then by kind of word
    found: int
    found_after_deletion: int


def measure(tool: Tool, corpus: Corpus, path: str, repeats: int, scale: int = 1) -> Result:
    progress(f"Measuring {tool.name} on {megabytes(corpus.size_bytes * scale)}")
    with sandbox({**tool.variables, "PATH": path}) as box:
        projects = box.home / ".claude" / "projects"
        corpus.install(projects, scale)
        version = re.findall(r"\d+\.\d+\.\d+", box.output(tool.version_command.split()))[0]
        first = box.cost(tool.index_command.split())
        stored_bytes = disk_bytes(box.home) - disk_bytes(projects)
        again = box.cost(tool.index_command.split())
        search_seconds = {scope: time_searches(box, tool, scope, corpus, repeats) for scope in tool.searches}
        found = count_found(box, tool, corpus)
        for folder in projects.iterdir():
            shutil.rmtree(folder)
        box.cost(tool.index_command.split())
        kept = count_found(box, tool, corpus)
    return Result(f"{tool.name} {version}", first, again, stored_bytes, search_seconds, found, kept)


def time_searches(box: Sandbox, tool: Tool, scope: str, corpus: Corpus, repeats: int) -> dict[str, float]:
    rare_word, sessions = min(corpus.planted.items())
    if scope == OWN:
        # The caller is the largest session with the word, and it has just been written to.
        own = [path for path in box.home.glob(".claude/projects/*/*.jsonl") if path.stem in sessions]
        transcript = max(own, key=lambda path: path.stat().st_size)
        transcript.touch()
        box = Sandbox(box.home, {**box.environ, "CLAUDE_CODE_SESSION_ID": transcript.stem})
    rare, common = (search_command(tool, scope, word) for word in (rare_word, COMMON_WORD))
    answer = box.output(rare)
    if not any(session in answer for session in sessions):
        raise BenchmarkError(f"{' '.join(rare)} found nothing, so its time would mean nothing")
    return {"rare": box.median_seconds(rare, repeats), "common": box.median_seconds(common, repeats)}


def search_command(tool: Tool, scope: str, word: str) -> list[str]:
    return tool.searches[scope].replace(WORD, word).split()


def count_found(box: Sandbox, tool: Tool, corpus: Corpus) -> int:
    found = 0
    for word, sessions in corpus.planted.items():
        answer = box.output(search_command(tool, EVERYTHING, word), check=False)  # no match may be an error
        found += sum(session in answer for session in sessions)
    return found


def print_figures(results: list[Result], planted: int) -> None:
    indexing: dict[str, Callable[[Result], str]] = {
        "First index, CPU": lambda result: seconds(result.first.cpu_seconds),
        "First index, wall": lambda result: seconds(result.first.wall_seconds),
        "First index, peak memory": lambda result: megabytes(result.first.peak_bytes),
        "Disk": lambda result: megabytes(result.disk_bytes),
        "Nothing new, CPU": lambda result: seconds(result.again.cpu_seconds),
        "Planted words found": lambda result: f"{result.found} of {planted}",
        "The same, transcripts deleted": lambda result: f"{result.found_after_deletion} of {planted}",
    }
    print_table(
        ["", *(result.name for result in results)],
        ([label, *map(cell, results)] for label, cell in indexing.items()),
    )
    print_table(
        ["Whole search process", "Over", "Rare word", "Common word"],
        (
            [result.name, scope, *(seconds(times[kind]) for kind in KINDS)]
            for result in results
            for scope, times in result.search_seconds.items()
        ),
    )


def print_ratios(ours: Result, peers: list[Result]) -> None:
    """Each figure of ours against whichever peer, in whichever of its modes, does best on it."""
    pairs = {
        "First index, CPU": (ours.first.cpu_seconds, min(peer.first.cpu_seconds for peer in peers)),
        "First index, peak memory": (ours.first.peak_bytes, min(peer.first.peak_bytes for peer in peers)),
        "Disk": (ours.disk_bytes, min(peer.disk_bytes for peer in peers)),
    }
    for scope, times in ours.search_seconds.items():
        for kind in KINDS:
            best = min(theirs[kind] for peer in peers for theirs in peer.search_seconds.values())
            pairs[f"Search {scope}, {kind} word"] = times[kind], best
    rows = ([label, f"{own / best:.2f}×"] for label, (own, best) in pairs.items())
    print_table(["", "coral-tui against the best peer"], rows)


def print_growth(small: Result, large: Result, scale: int) -> None:
    def row(label: str, show: Callable[[float], str], before: float, after: float) -> list[str]:
        return [label, show(before), show(after), f"{after / before:.2f}×"]

    rows = [
        row("First index, CPU", seconds, small.first.cpu_seconds, large.first.cpu_seconds),
        row("First index, peak memory", megabytes, small.first.peak_bytes, large.first.peak_bytes),
        row("Disk", megabytes, small.disk_bytes, large.disk_bytes),
        row("Nothing new, CPU", seconds, small.again.cpu_seconds, large.again.cpu_seconds),
    ]
    rows += [
        row(f"Search {scope}, {kind} word", seconds, times[kind], large.search_seconds[scope][kind])
        for scope, times in small.search_seconds.items()
        for kind in KINDS
    ]
    print_table([small.name, "The corpus", f"{scale} times the corpus", "Growth"], rows)


def run(corpus: Corpus, options: argparse.Namespace) -> None:
    folders = [Path(sys.executable).parent, *([options.peers.resolve()] if options.peers else [])]
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    installed = [peer for peer in PEERS if shutil.which(peer.name, path=path)]
    for peer in PEERS:
        if peer not in installed:
            progress(f"Leaving out {peer.name}: it is not on PATH or in --peers")
    ours, *peers = (measure(tool, corpus, path, options.repeats) for tool in (OURS, *installed))
    print(
        f"{megabytes(corpus.size_bytes)} of synthetic transcripts in {len(corpus.transcripts)} sessions, "
        f"{os.cpu_count()} cores, Python {sys.version.split()[0]}. Searches: median of {options.repeats}.\n"
    )
    print_figures([ours, *peers], sum(map(len, corpus.planted.values())))
    print(
        f"With nothing new, `index` takes {ours.again.cpu_seconds / ours.first.cpu_seconds:.1%} of the CPU.\n"
    )
    if peers:
        print_ratios(ours, peers)
    if options.scale > 1:
        print_growth(ours, measure(OURS, corpus, path, options.repeats, options.scale), options.scale)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--corpus", type=Path, metavar="DIR", help="holds projects/ and truth.json; only read"
    )
    parser.add_argument(
        "--megabytes", type=float, default=510, help="size to generate without --corpus (510)"
    )
    parser.add_argument(
        "--peers", type=Path, metavar="DIR", help="holds agentsview and agrep, if not on PATH"
    )
    parser.add_argument("--scale", type=int, default=1, metavar="N", help="also measure ours on N copies")
    parser.add_argument("--repeats", type=int, default=15, metavar="N", help="runs of each search (15)")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    try:
        with tempfile.TemporaryDirectory(prefix="corpus") as scratch:
            if not options.corpus:
                generate(Path(scratch), options.megabytes * 1e6)
            run(Corpus(options.corpus or Path(scratch)), options)
    except (BenchmarkError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
