"""What must be true before a real CLI may run."""

import os
import socket
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).resolve().parents[2]


def cli_folders():
    """The folders to put on PATH: the CLIs, and the Node that runs them."""
    root = Path(os.environ.get("CORAL_TEST_CLIS") or CHECKOUT / ".clis").resolve()
    return [root / "node_modules" / ".bin", root / "node" / "bin"]


def why_clis_cannot_run():
    """The reason, or None if they can."""
    folder = cli_folders()[0]
    if missing := [name for name in ("claude", "codex", "pi") if not (folder / name).exists()]:
        return f"{', '.join(missing)} not found in {folder}: run .ci/install-clis or set CORAL_TEST_CLIS"
    # A new namespace can also hold idle tunnel devices, which have no address.
    addressed = {
        name
        for name, addresses in psutil.net_if_addrs().items()
        if any(address.family in (socket.AF_INET, socket.AF_INET6) for address in addresses)
    }
    if addressed != {"lo"}:
        return "real CLIs run only in a loopback-only network namespace: use tests/run, on Linux"
    return None
