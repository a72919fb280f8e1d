"""Codex on disk: one rollout for each thread, subagents included."""

from collections.abc import Iterator
from pathlib import Path

from harnesses.codex.rollouts import codex_home, rollouts_around, rollouts_in
from harnesses.files import Environ, Parser, Transcript, TranscriptFiles


class CodexFiles(TranscriptFiles):
    session_variable = "CODEX_THREAD_ID"
    process_names = ("codex",)

    def parser(self) -> Parser:
        from harnesses.codex.parser import RolloutParser

        return RolloutParser()

    def on_disk(self, environ: Environ) -> Iterator[Transcript]:
        rollouts = rollouts_in(codex_home(environ))
        for thread_id, path in rollouts.paths().items():
            if not rollouts.header(path).spawned_by:
                yield Transcript("codex", thread_id, Path(path))

    def of_caller(self, environ: Environ) -> Transcript | None:
        # TMUX_PANE is no use: the shared daemon gives every tool that of the pane that started it.
        return rollouts_in(codex_home(environ)).find(environ.get(self.session_variable))

    def side_files(self, transcript: Transcript) -> list[Path]:
        rollouts = rollouts_around(transcript.path)
        paths = rollouts.paths()
        family, found = {transcript.session_id}, []
        # Thread ids start with their time, so a subagent sorts after the thread that spawned it.
        for thread_id in sorted(later for later in paths if later > transcript.session_id):
            if rollouts.header(paths[thread_id]).spawned_by in family:
                family.add(thread_id)
                found.append(Path(paths[thread_id]))
        return found

    def predecessor(self, transcript: Transcript) -> Transcript | None:
        from harnesses.codex.lineage import cleared_from

        rollouts = rollouts_around(transcript.path)
        parent = rollouts.header(str(transcript.path)).forked_from_id or cleared_from(transcript, rollouts)
        return rollouts.find(parent) if parent != transcript.session_id else None

    def forked_at(self, transcript: Transcript) -> float | None:
        header = rollouts_around(transcript.path).header(str(transcript.path))
        return header.timestamp.timestamp() if header.forked_from_id and header.timestamp else None


FILES = CodexFiles()
