"""Who a message is addressed to."""

import re
from pathlib import Path

from coral_tui.store.agents import all_members
from coral_tui.store.messages import EVERYONE, PERSON
from coral_tui.store.state import open_state

ORCHESTRATOR = "orchestrator"


class Directory:
    """The names that one team answers to."""

    def __init__(self, data_folder: Path, team_id: int, settings_path: Path) -> None:
        members = all_members(open_state(data_folder))
        self.names = sorted({member.name for member in members if member.team_id == team_id})
        self._settings_path = settings_path

    def named(self, word: str) -> list[str]:
        """The agents that `word` stands for."""
        if word.casefold() == ORCHESTRATOR and (marked := self._orchestrators()):
            return marked
        return [name for name in self.names if name.casefold() == word.casefold()][:1]

    def mentioned_in(self, text: str) -> tuple[list[str], list[str]]:
        """The names mentioned, as the team spells them, and the mentions that are nobody's."""
        # Neither an e-mail address, a path such as @scope/package nor a call is a mention.
        words = re.findall(r"(?<![\w@.])@((?>\w(?:[\w.-]*\w)?))(?!/\w|\()", text)
        found: list[str] = []
        unknown: list[str] = []
        for word in dict.fromkeys(words):
            names = [word.casefold()] if word.casefold() in (EVERYONE, PERSON) else self.named(word)
            found += names
            unknown += [] if names else [word]
        return list(dict.fromkeys(found)), unknown

    def nobody_called(self, words: list[str]) -> str:
        missing = ", ".join(f"@{word[:40]}" for word in words[:5])
        return f"nobody in this team is {missing} (the team: {', '.join(self.names) or 'no agents'})"

    def _orchestrators(self) -> list[str]:
        from coral_tui.settings import load_settings

        settings = load_settings(self._settings_path)
        return [name for name in self.names if settings.for_agent(name).orchestrator]
