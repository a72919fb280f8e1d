"""Installs our extension in Pi: one file, and no change to any setting."""

import json
from importlib.resources import files
from pathlib import Path

from harnesses.files import Environ
from harnesses.integration import PROTOCOL, Edit, Integration, Site, own_file
from harnesses.pi.files import agent_folder

# Pi reads only the first of these that exists.
_INSTRUCTIONS = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")


class PiIntegration(Integration):
    gain = "an exact link to the session, and cold wakes and fresh starts with no keystroke"
    activation = "Type /reload in each Pi that is already running."

    def config_folder(self, environ: Environ) -> Path:
        return agent_folder(environ, Path.cwd())

    def edits(self, site: Site) -> list[Edit]:
        source = files("harnesses.pi").joinpath("extension.js").read_text(encoding="utf-8")
        values = json.dumps({"protocol": PROTOCOL, "command": site.command, "folder": str(site.folder)})
        path = self.config_folder(site.environ) / "extensions" / "coral-tui.js"
        return [own_file(path, "the extension", source.replace("__SITE__", values))]

    def instructions_file(self, environ: Environ) -> Path:
        folder = self.config_folder(environ)
        existing = (folder / name for name in _INSTRUCTIONS if (folder / name).is_file())
        return next(existing, folder / "AGENTS.md")


INTEGRATION = PiIntegration()
