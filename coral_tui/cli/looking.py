"""One look at the agents, for the commands that do not stay."""

from coral_tui import paths
from coral_tui.reset.target import Observe, Target
from coral_tui.settings import load_settings
from coral_tui.supervisor.finding import Finding, target_in
from coral_tui.supervisor.survey import Survey
from coral_tui.tmux.server import NoServerError, TmuxServer


def look_once(socket: str | None) -> tuple[Survey, list[Finding]]:
    load_settings(paths.settings_file())  # a supervisor carries on past a broken file; a command stops
    survey = Survey(TmuxServer(socket), paths.settings_file(), paths.data_folder())
    return survey, survey.take()


def observing(survey: Survey, agent_key: str) -> Observe:
    """Follows one agent with no supervisor, by looking again whenever it is asked."""

    def observe() -> Target | None:
        try:
            return target_in(survey.take(), agent_key)
        except NoServerError:
            return None

    return observe
