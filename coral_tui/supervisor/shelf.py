"""The transcripts that are being followed, each read once however many agents ask for it."""

import time
from pathlib import Path

import harnesses
from harnesses.conversation import Conversation, Follower
from harnesses.files import Transcript

_UNUSED_SECONDS = 120


class Shelf:
    def __init__(self) -> None:
        self._followers: dict[Path, tuple[Follower, float]] = {}

    def follow(self, harness: str, path: Path) -> Follower:
        """The file's follower, brought up to date."""
        known = self._followers.get(path)
        follower = known[0] if known else Follower(harnesses.transcript_files(harness), path)
        self._followers[path] = follower, time.monotonic()
        follower.refresh()
        return follower

    def look(self, transcript: Transcript) -> Conversation:
        return self.follow(transcript.harness, transcript.path).conversation

    def drop_unused(self) -> None:
        oldest = time.monotonic() - _UNUSED_SECONDS
        self._followers = {path: entry for path, entry in self._followers.items() if entry[1] > oldest}
