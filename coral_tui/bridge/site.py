"""Where the integrations find us."""

import sys
from pathlib import Path

from harnesses.files import Environ
from harnesses.integration import Site


def bridge_folder(data_folder: Path) -> Path:
    return data_folder / "bridge"


def site_for(data_folder: Path, environ: Environ) -> Site:
    # -I, so that nothing in the agent's folder or environment can stand in for our modules.
    command = (sys.executable, "-I", "-m", "coral_tui.cli.bridge", str(data_folder))
    return Site(environ, command, bridge_folder(data_folder))
