"""Simulated agents at a fixed moment, and controls that only record: for pictures and tests."""

import random
import tempfile
from pathlib import Path

from msgspec.structs import replace

from coral_tui.settings import load_settings, save_rules, save_setting
from coral_tui.store.activity import Activity
from coral_tui.store.journal import Note
from coral_tui.supervisor.fleet import AgentView, ContextPoint, Fleet, ResetPlan, TeamView
from coral_tui.tui.app import CoralApp
from screenshots.kept import scene_preview
from screenshots.past import scene_library
from screenshots.teamwork import NOTE, scene_boards

NOW = 1_790_000_000.0
BANNER = "simulated agents"
CLAUDE_LINE = (
    "/compact Keep open tasks, team rules, recent decisions and the last request. "
    "Older detail can be found with coral-agent history search."
)
REPLY = """Refunds are now idempotent: a repeated request returns the first result instead of paying twice.

- The key is stored with the refund, in one transaction.
- All 214 tests pass, 6 of them new.

The migration has not been run on staging yet."""

_GREEN, _RED, _GREY, _BOLD, _OFF = "\x1b[32m", "\x1b[31m", "\x1b[90m", "\x1b[1m", "\x1b[0m"
SCREEN = f"""{_GREY}❯ Make refunds safe to retry{_OFF}

{_GREEN}●{_OFF} {_BOLD}Read{_OFF}(billing/refunds.py)
  {_GREY}└ 182 lines{_OFF}

{_GREEN}●{_OFF} {_BOLD}Update{_OFF}(billing/refunds.py)
  {_GREY}41{_OFF} {_RED}-    return gateway.refund(charge, amount){_OFF}
  {_GREY}41{_OFF} {_GREEN}+    if earlier := refunds.find(key):{_OFF}
  {_GREY}42{_OFF} {_GREEN}+        return earlier{_OFF}
  {_GREY}43{_OFF} {_GREEN}+    return refunds.record(key, gateway.refund(charge, amount)){_OFF}

{_GREEN}●{_OFF} {_BOLD}Bash{_OFF}(pytest -q)
  {_GREY}└ 214 passed in 8.31s{_OFF}

● Refunds are now idempotent: a repeated request returns the first
  result instead of paying twice. All 214 tests pass.

{_GREY}{"─" * 72}{_OFF}
❯
{_GREY}{"─" * 72}{_OFF}
  {_GREY}simulated session{_OFF}


"""


def _history(*peaks):
    """A context that climbs to each peak in turn, with a reset between two climbs."""
    dice, points, resets = random.Random(7), [], []
    time = NOW - 3600 * len(peaks)
    for peak in peaks:
        steps = [dice.random() ** 3 for _ in range(39)]
        for index in range(40):
            share = sum(steps[:index]) / sum(steps)
            points.append(ContextPoint(time + index * 88, round(24_000 + (peak - 24_000) * share)))
        time += 3600
        resets.append(time - 1)
    return {"context_tokens": peaks[-1], "timeline": tuple(points), "reset_times": tuple(resets[:-1])}


def agent(name, **facts):
    usual = AgentView(
        key=name,
        name=name,
        pane="%3",
        harness="claude",
        team="shop",
        cwd="~/shop",
        simulated=True,
        state="idle",
        state_since=NOW - 42,
        reason="compacts past 225k",
        session_id=name,
        armed=facts.get("team", "shop") == "shop",
        limit_tokens=225_000,
        window_tokens=1_000_000,
        model="claude-opus-4-6",
        link="exact",
        link_evidence="its process names the session",
        route_note="`coral-tui setup` adds resets with no keystroke",
        screen_ansi=SCREEN,
        last_reply=REPLY,
    )
    return replace(usual, **facts)


_TIE = "two sessions in this folder fit"
# fmt: off
AGENTS = (
    agent("deploy", state="dialog", needs_person=True, reason="it is asking for permission",
          refusal="it is asking for permission", cost_usd=4.12, cost_per_hour_usd=1.9,
          orchestrator=True, cache_expires_at=NOW + 48, **_history(96_000)),
    agent("spike", team="lab", harness="pi", model=None, window_tokens=None, link="tie", last_reply="",
          link_evidence=_TIE, session_id=None, needs_person=True,
          reason=f"no automatic reset: its transcript is ambiguous ({_TIE})"),
    agent("billing", reason="compacts in 18s if it stays idle", cost_usd=38.2, cost_per_hour_usd=9.64,
          task="Make refunds safe to retry",
          cache_expires_at=NOW + 258, **_history(246_000, 232_000, 262_000)),
    agent("reviewer", state="draft", reason="held: a draft is in the input", harness="codex",
          refusal="a draft is in the input", model="gpt-5.4", cost_usd=11.73, cost_per_hour_usd=2.41,
          unread_messages=2, waiting_messages=("Review the refund migration next.",),
          cache_expires_at=NOW + 131, **_history(238_000)),
    agent("frontend", state="busy", model="claude-sonnet-4-6", task="Disable Refund while it retries",
          cost_usd=7.05, cost_per_hour_usd=3.3, cache_expires_at=NOW + 3590, **_history(231_000, 188_000)),
    agent("indexer", state="compacting", reason="held: it is compacting", team="lab", harness="pi",
          model="qwen3-coder", unpriced_models=("qwen3-coder",), limit_tokens=160_000, window_tokens=200_000,
          window_assumed=True, **_history(171_000)),
    agent("docs", team="lab", harness="codex", model="gpt-5.4", cost_usd=2.48, cache_expires_at=NOW - 900,
          unpriced_models=("gpt-next",), context_estimated=True, reason="would compact past 225k",
          snoozed_until=NOW + 2700, **_history(229_000, 41_000)),
)
# fmt: on
_SUMMARY = "An agent is compacted once it is past 225k tokens and has been idle for 1m."
TEAMS = tuple(
    TeamView(name, name == "shop", False, 225_000, 60, 1800, summary=_SUMMARY) for name in ("lab", "shop")
)
PLANS = (
    ResetPlan("compact", "The harness summarises the conversation.", (CLAUDE_LINE,), None),
    ResetPlan("next-task", "Clear, then give the rules and the next task.", (), "a task is in progress"),
    ResetPlan(
        "handoff",
        "Ask for a note, clear, then give the note back.",
        ("Write a note of what you need to carry on.", "/clear", "<the team's rules and the note>"),
        None,
    ),
)
FLEET = Fleet(time=NOW, status="ready", acting=True, agents=AGENTS, teams=TEAMS)
ACTIVITY = (
    Activity(NOW - 310, "reviewer", "warning", "Past the limit, but a draft is in the way."),
    Activity(NOW - 3540, "billing", "success", "Compacted from 232k to 24k tokens."),
    Activity(NOW - 3600, "billing", "info", "Idle for 1m and past 225k: compacting.", CLAUDE_LINE),
    Activity(NOW - 5200, "docs", "error", "The compaction failed: the provider is overloaded."),
    Activity(NOW - 86_000, "", "info", "Team shop was armed."),
)


class SceneControls:
    def __init__(self, fleet=FLEET):
        self.fleet = fleet
        self.calls = []
        self.publish = None
        self._folder = tempfile.TemporaryDirectory()
        self.settings_file = Path(self._folder.name, "settings.toml")
        self.library = scene_library(Path(self._folder.name), NOW)
        self.boards = scene_boards(Path(self._folder.name), NOW)

    def start(self, on_fleet):
        self.publish = on_fleet
        on_fleet(self.fleet)

    def stop(self):
        self.calls.append(("stop",))

    def reset_plans(self, agent_key):
        return list(PLANS)

    def reset(self, agent_key, mode):
        self.calls.append(("reset", agent_key, mode))
        return "Compacted from 262k to 24k tokens."

    def preview(self, agent_key, mode):
        return scene_preview(mode, next(a.context_tokens for a in self.fleet.agents if a.key == agent_key))

    def send(self, agent_key, text):
        self.calls.append(("send", agent_key, text))

    def cancel_sends(self, agent_key):
        self.calls.append(("cancel_sends", agent_key))
        return 1

    def notes(self, agent_key):
        notes = [
            Note(time=NOW - 3600, agent_name="billing", text=NOTE, delivered=True),
            Note(
                time=NOW - 7200,
                agent_name="billing",
                text="Reproduce the double payout first.",
                delivered=False,
            ),
        ]
        return [note for note in notes if note.agent_name == agent_key]

    def board(self, team):
        return self.boards[team]

    def edit_agent(self, agent_key, **facts):
        self.calls.append(("edit_agent", agent_key, facts))

    def snooze(self, agent_key, seconds):
        self.calls.append(("snooze", agent_key, seconds))

    def save_rules(self, team, rules):
        save_rules(self.settings_file, team, rules)

    def arm(self, team, armed):
        self.calls.append(("arm", team, armed))

    def jump(self, agent_key):
        self.calls.append(("jump", agent_key))

    def activity(self, limit):
        return list(ACTIVITY[:limit])

    def history(self):
        return self.library

    def settings(self):
        return load_settings(self.settings_file)

    def save_setting(self, team, key, text):
        save_setting(self.settings_file, team, key, text)


def scene_app(controls=None, theme="coral-dark"):
    app = CoralApp(controls or SceneControls(), BANNER)
    app.theme = theme
    return app


async def settle(pilot, *keys):
    """Press each key once the work that came before it is on screen, with no cursor blinking."""
    for key in (*keys, None):
        await pilot.pause()
        while any(not worker.is_finished for worker in pilot.app.workers):  # one may start another
            await pilot.app.workers.wait_for_complete()
        await pilot.pause()
        for field in pilot.app.screen.query("Input, TextArea"):
            field.cursor_blink = False
        if key:
            await pilot.press(key)
