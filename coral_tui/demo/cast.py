"""Who is in the demo."""

from random import Random
from typing import NamedTuple

from coral_tui.demo.agent.script import Script

ARMED_TEAM, WATCHED_TEAM = "demo-shop", "demo-tools"
_SONNET = "claude-sonnet-5-6"
_BUSY_ONE_IN = 12


class Part(NamedTuple):
    name: str
    team: str
    script: Script


def _part(name: str, team: str, script: Script) -> Part:
    past_requests = max(20, script.context_tokens // 2400)
    # The size after a compaction is known only from the next request, so each agent goes on to make one.
    script = script._replace(
        past_requests=past_requests, turn_seconds=5, compact_seconds=2, after_compaction=[("work", 6)]
    )
    return Part(name, team, script)


# A smaller demo takes the first few, so the one that gets reset comes first.
_LEADS = (
    _part("checkout", ARMED_TEAM, Script("the checkout", context_tokens=286_400, past_compaction=True)),
    _part("search", ARMED_TEAM, Script("the search index", context_tokens=231_000, opening=[("work", 35)])),
    _part(
        "billing",
        ARMED_TEAM,
        Script(
            "the billing job",
            context_tokens=252_700,
            idle_seconds=900,
            opening=[("type", "before you merge, check that refunds")],
        ),
    ),
    _part("release", WATCHED_TEAM, Script("the release script", _SONNET, 88_300, opening=[("ask",)])),
    _part(
        "importer",
        WATCHED_TEAM,
        Script("the importer", context_tokens=171_900, idle_seconds=240, opening=[("hit_limit",)]),
    ),
    _part("docs", WATCHED_TEAM, Script("the docs site", _SONNET, 243_500, idle_seconds=2400)),
    _part(
        "linter",
        WATCHED_TEAM,
        Script("the linter", _SONNET, 61_200, past_compaction=True, opening=[("work",)]),
    ),
)


def cast(agents: int) -> list[Part]:
    return [*_LEADS[:agents], *map(_extra, range(len(_LEADS) + 1, agents + 1))]


def _extra(number: int) -> Part:
    random, busy = Random(number), number % _BUSY_ONE_IN == 0
    script = Script(
        f"service {number}",
        context_tokens=random.randint(30_000, 210_000),
        idle_seconds=0 if busy else random.uniform(60, 5400),
        opening=[("work",)] if busy else [],
    )
    return _part(f"service-{number}", (ARMED_TEAM, WATCHED_TEAM)[number % 2], script)
