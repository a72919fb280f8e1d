"""One look at the agents, for the commands that do not stay."""

from coral_tui import paths
from coral_tui.settings import load_settings
from coral_tui.supervisor.survey import Finding, Survey
from coral_tui.tmux.server import TmuxServer


def look_once(socket: str | None) -> tuple[Survey, list[Finding]]:
    load_settings(paths.settings_file())  # a supervisor carries on past a broken file; a command stops
    survey = Survey(TmuxServer(socket), paths.settings_file(), paths.data_folder())
    return survey, survey.take()
