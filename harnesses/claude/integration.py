"""Installs the Claude Code plugin. The CLI loads any plugin in its skills folder, so no setting changes."""

import json
from importlib.resources import files
from pathlib import Path

from harnesses.claude.files import config_folder
from harnesses.files import Environ
from harnesses.integration import PROTOCOL, Edit, Integration, Site, own_file

_MANIFEST = {
    "name": "coral-tui",
    "version": f"{PROTOCOL}.0.0",
    "description": "Lets coral-tui replace an agent's history with no keystroke and no model call",
}


class ClaudeIntegration(Integration):
    gain = "resets with no keystroke, and a constructed context when a person wakes a cold agent"
    activation = "type /reload-plugins"

    def config_folder(self, environ: Environ) -> Path:
        return config_folder(environ)

    def instructions_file(self, environ: Environ) -> Path:
        return config_folder(environ) / "CLAUDE.md"

    def edits(self, site: Site) -> list[Edit]:
        plugin = config_folder(site.environ) / "skills" / "coral-tui"
        program = (files("harnesses.claude") / "plugin" / "register.js").read_text(encoding="utf-8")
        constants = {"PROTOCOL": PROTOCOL, "COMMAND": site.command, "FOLDER": str(site.folder)}
        exports = "".join(f"export const {name} = {json.dumps(value)}\n" for name, value in constants.items())
        # The manifest comes last, so that a CLI starting meanwhile never finds half a plugin.
        return [
            own_file(plugin / "hooks/site.js", "tells the plugin where coral-tui is", exports),
            own_file(plugin / "hooks/register.js", "the plugin", program),
            own_file(
                plugin / "hooks/hooks.json", "lists the plugin's code", '{"modules": ["./register.js"]}\n'
            ),
            own_file(plugin / ".claude-plugin/plugin.json", "names the plugin", json.dumps(_MANIFEST) + "\n"),
        ]


INTEGRATION = ClaudeIntegration()
