"""`coral-tui doctor`. It runs no agent CLI and changes no setting."""

import os
import re
import shutil
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Literal

import harnesses
from coral_tui import paths
from coral_tui.cli.output import print_table
from coral_tui.errors import CoralError
from coral_tui.settings import load_settings
from coral_tui.setup.files import RefusedError
from coral_tui.setup.offers import targets
from coral_tui.setup.planning import standing
from coral_tui.setup.receipt import load_receipt
from coral_tui.store.locks import server_lock
from coral_tui.store.state import open_state
from coral_tui.supervisor.fleet import AgentView
from coral_tui.supervisor.survey import Survey
from coral_tui.tmux.server import NoServerError, TmuxMissingError, TmuxServer
from coral_tui.wording import counted

_OLDEST_TMUX = (3, 2)

Check = tuple[Literal["ok", "note", "FAIL"], str, str]


def run(arguments: Namespace) -> int:
    server = TmuxServer(arguments.socket)
    subjects: dict[str, Callable[[], Iterator[Check]]] = {
        "tmux": lambda: _tmux(server),
        "settings": _settings,
        "data": _data,
        "commands": _commands,
        "integrations": _integrations,
        "agents": lambda: _agents(server),
    }
    checks: list[Check] = []
    for subject, check in subjects.items():
        try:
            checks.extend(check())
        except CoralError as error:
            checks.append(("FAIL", subject, str(error)))
    print_table(checks)
    return int(any(verdict == "FAIL" for verdict, _, _ in checks))


def _tmux(server: TmuxServer) -> Iterator[Check]:
    version = server.run("-V").strip()
    number = re.search(r"(\d+)\.(\d+)", version)
    if number and (int(number[1]), int(number[2])) < _OLDEST_TMUX:
        raise CoralError(f"{version} is too old: coral-tui needs 3.2 or newer")
    yield "ok", "tmux", version


def _settings() -> Iterator[Check]:
    path = paths.settings_file()
    load_settings(path)
    yield "ok", "settings", str(path) if path.exists() else f"the defaults; {path} does not exist"


def _data() -> Iterator[Check]:
    with open_state(paths.data_folder()).writing():
        yield "ok", "data", str(paths.data_folder())


def _commands() -> Iterator[Check]:
    if found := shutil.which("coral-agent"):
        yield "ok", "coral-agent", found
    else:
        yield "note", "coral-agent", "not on PATH: agents cannot search their history until it is"
    for harness in map(harnesses.harness, harnesses.NAMES):
        tested = f"tested with {harness.tested_version}" if harness.tested_version else "never run live"
        found = shutil.which(harness.executable)
        yield "ok" if found else "note", harness.title, f"{found or 'not on PATH'} ({tested})"


def _integrations() -> Iterator[Check]:
    receipt = load_receipt(paths.data_folder())
    for target in targets(paths.data_folder(), os.environ):
        subject = f"{target.title} integration"
        if not target.is_present:
            continue
        if target.integration is None:
            yield "ok", subject, "none needed"
            continue
        try:
            found = standing(target, receipt)
        except RefusedError as error:
            yield "note", subject, str(error)
            continue
        gain = target.integration.gain
        advice = {
            "installed": f"it adds {gain}",
            "stale": "it is incomplete, or from another version or place; `coral-tui setup` repairs it",
            "absent": f"`coral-tui setup` adds {gain}",
        }
        yield "ok" if found == "installed" else "note", subject, f"{found}: {advice[found]}"


def _agents(server: TmuxServer) -> Iterator[Check]:
    survey = Survey(server, paths.settings_file(), paths.data_folder())
    try:
        agents = [finding.view for finding in survey.take()]
    except (NoServerError, TmuxMissingError) as error:
        yield "note", "agents", str(error)
        return
    yield "ok", "agents", f"{counted(len(agents), 'agent')} on {survey.socket_path}"
    for agent in agents:
        yield _agent(agent)
        yield "ok", "  route", ": ".join(filter(None, (agent.route, agent.route_note)))
    if server_lock(paths.data_folder(), survey.socket_path).is_held():
        yield "ok", "supervisor", "running"
    else:
        yield "note", "supervisor", "not running: start `coral-tui` or `coral-tui watch`"


def _agent(agent: AgentView) -> Check:
    subject = f"{agent.name} ({agent.pane})"
    if agent.state == "unknown":
        return "note", subject, f"{agent.reason}; `coral-tui capture {agent.pane}` saves it for a bug report"
    if agent.link == "tie":
        return "note", subject, agent.reason
    if agent.unpriced_models:
        return "note", subject, f"no price for {', '.join(agent.unpriced_models)}: add one under [prices]"
    return "ok", subject, f"{agent.harness}, {agent.state}; transcript {agent.link}: {agent.link_evidence}"
