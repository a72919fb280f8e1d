"""Claude Code."""

import json

from tests.rig.clis.agent import GUARDED_COMMAND, Agent
from tests.rig.clis.config import add_defaults

# Claude Code remembers an approved key by its last twenty characters.
KEY_ENDING = "-stand-in-key-000000"


class Claude(Agent):
    cli = "claude"
    config_variable = "CLAUDE_CONFIG_DIR"
    default_config = ".claude"
    approval_text = "Do you want to proceed?"
    picker_text = "Select model"
    compaction_mark = b'"subtype":"compact_boundary"'

    def configure(self, *, subscription=False):
        """With `subscription` it signs in by token, and so asks for a one-hour cache."""
        self.key = self.name + KEY_ENDING
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY_ENDING]},
            "projects": {str(self.cwd): {"hasTrustDialogAccepted": True}},
        }
        add_defaults((self.config_dir if self.has_custom_config else self.rig.home) / ".claude.json", state)
        permissions = {"allow": ["Bash"], "ask": [f"Bash({GUARDED_COMMAND})"]}
        add_defaults(self.config_dir / "settings.json", {"permissions": permissions})
        # Auto mode would ask the model about each command.
        return ["--permission-mode", "manual"], {
            "ANTHROPIC_BASE_URL": self.rig.server.url,
            "CLAUDE_CODE_OAUTH_TOKEN" if subscription else "ANTHROPIC_API_KEY": self.key,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def is_ready(self):
        return "❯\N{NO-BREAK SPACE}" in self.screen() and self.is_idle()

    def is_idle(self):
        try:
            state = json.loads((self.config_dir / "sessions" / f"{self.pid}.json").read_text())
        except (FileNotFoundError, json.JSONDecodeError):
            return False
        return state.get("status") in ("idle", "shell")

    def context_tokens(self):
        return self.account.last_turn().usage.prompt_tokens
