"""Codex, in its default sandbox."""

import contextlib
import re

import psutil
import tomlkit

from tests.rig.clis.agent import GUARDED_COMMAND, Agent
from tests.rig.model.replies import shell
from tests.rig.tmux import end_process_tree

BUSY_TITLE = re.compile(r"[⠀-⣿]|\[ [!.] \]")


class Codex(Agent):
    cli = "codex"
    config_variable = "CODEX_HOME"
    default_config = ".codex"
    approval_step = shell(GUARDED_COMMAND, sandbox_permissions="require_escalated", justification="May I?")
    approval_text = "Would you like to run"
    picker_text = "Select Model"
    compaction_mark = b'"type":"compacted"'

    def configure(self, *, daemon=False):
        """With `daemon` it runs as plain `codex` does, and its first start copies 400 MB."""
        if daemon:
            self.key = f"daemon:{self.config_dir}"
        path = self.config_dir / "config.toml"
        config = tomlkit.parse(path.read_text() if path.exists() else "")
        provider = {
            "name": "Stand-in",
            "base_url": f"{self.rig.server.url}/v1",
            "env_key": "STANDIN_KEY",
            "wire_api": "responses",
        }
        config.setdefault("model_provider", "standin")
        config.setdefault("check_for_update_on_startup", False)
        config.setdefault("analytics", {"enabled": False})
        config.setdefault("model_providers", {"standin": provider})
        config.setdefault("projects", {}).setdefault(str(self.cwd), {"trust_level": "trusted"})
        path.write_text(tomlkit.dumps(config))
        return [] if daemon else ["--no-daemon"], {"STANDIN_KEY": self.key}

    def is_ready(self):
        # The composer is drawn before the session exists. The model's name under it comes after.
        footer = self.screen().rpartition("›")[2]
        return "gpt-" in footer.lower() and self.is_idle()

    def is_idle(self):
        return not BUSY_TITLE.match(self.show("#{pane_title}")) and "esc to interrupt" not in self.screen()

    def clean_up(self):
        # The updater goes first, or it could start the daemon again.
        for name in ("daemon-updater.pid", "daemon.pid"):
            with contextlib.suppress(FileNotFoundError, psutil.NoSuchProcess):
                record = (self.config_dir / "app-server-daemon" / name).read_text()
                for pid in map(int, re.findall(r'"pid":\s*(\d+)', record)):
                    # The number may have passed to a process that is not ours.
                    if psutil.Process(pid).environ().get("HOME") == str(self.rig.home):
                        end_process_tree(pid)
