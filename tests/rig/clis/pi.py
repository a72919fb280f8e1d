"""Pi."""

import re
from pathlib import Path

from tests.rig.clis.agent import Agent
from tests.rig.clis.config import add_defaults
from tests.rig.model.prices import PRICES

MODELS = ("claude-sonnet-5-5", "claude-opus-5-5")
APPROVAL_EXTENSION = Path(__file__).with_name("pi_approval.js")
BUSY_BORDER = re.compile(r"^── [⠀-⣿]", re.MULTILINE)
FOOTER_GAUGE = re.compile(r"[%?]/[\d.]+[kM]")


class Pi(Agent):
    cli = "pi"
    config_variable = "PI_CODING_AGENT_DIR"
    default_config = ".pi/agent"
    approval_text = "Allow this command?"
    picker_text = "[standin]"
    compaction_mark = b'"type":"compaction"'

    def configure(self, *, window_tokens=1_000_000):
        """The first agent of a config directory sets `window_tokens` for all of them."""
        provider = {
            "baseUrl": self.rig.server.url,
            "api": "anthropic-messages",
            "apiKey": "$STANDIN_KEY",
            "models": [_model(name, window_tokens) for name in MODELS],
        }
        add_defaults(self.config_dir / "models.json", {"providers": {"standin": provider}})
        settings = {"defaultProvider": "standin", "defaultModel": MODELS[0]}
        add_defaults(self.config_dir / "settings.json", settings)
        return ["-e", APPROVAL_EXTENSION], {"STANDIN_KEY": self.key, "PI_OFFLINE": "1"}

    def is_ready(self):
        return bool(FOOTER_GAUGE.search(self.screen())) and self.show("#{pane_title}").startswith("π")

    def is_idle(self):
        return not BUSY_BORDER.search(self.screen())


def _model(name, window_tokens):
    price = PRICES[name]
    cost = {
        "input": price.input,
        "output": price.output,
        "cacheRead": price.cache_read,
        "cacheWrite": price.cache_write,
    }
    return {"id": name, "reasoning": True, "contextWindow": window_tokens, "maxTokens": 32_000, "cost": cost}
