"""Prepares one simulated agent, to be started in a pane."""

import json
import os
import sys
from pathlib import Path

import coral_tui
from coral_tui.demo import agent
from coral_tui.demo.agent.script import CONTROL_PIPE, SCRIPT_FILE, Script


def prepare_agent(script: Script, folder: Path, home: Path, cwd: Path) -> list[str]:
    """Fill the new `folder`, and return the command that runs the agent with nothing of our environment."""
    folder.mkdir(parents=True)
    cwd.mkdir(parents=True, exist_ok=True)
    (folder / SCRIPT_FILE).write_text(json.dumps(script._asdict()))
    os.mkfifo(folder / CONTROL_PIPE)
    # A process is named after the file that it was started by.
    python = folder / "claude"
    python.symlink_to(os.path.realpath(sys.executable))
    environment = {
        "HOME": home,
        "CLAUDE_CONFIG_DIR": home / ".claude",
        "CORAL_SIMULATED": 1,
        "PYTHONPATH": Path(coral_tui.__file__).parent.parent,
        **{name: os.environ[name] for name in ("TZ", "LD_LIBRARY_PATH") if name in os.environ},
    }
    variables = (f"{name}={value}" for name, value in environment.items())
    return ["env", "-i", *variables, str(python), "-SPm", agent.__name__, str(folder), str(cwd)]
