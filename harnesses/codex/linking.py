"""Which thread each pane shows."""

from collections.abc import Sequence

from harnesses.contract import Link, Look, Sighting


def link(sightings: Sequence[Sighting], look: Look) -> list[Link]:
    return [Link("tie", "no evidence names its thread") for _ in sightings]
