"""Run a command with a scratch HOME, a cleared environment and, where possible, loopback as its only network.

Usage: python tests/rig/isolate.py COMMAND...
"""

import fcntl
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile

KEPT_NAMES = ("PATH", "TERM", "CI")
KEPT_PREFIXES = ("CORAL_TEST_", "PYTEST_")
INSIDE = "--inside-namespace"
SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def namespace_prefix():
    """The words that put a command in a new network namespace: as root, or else in a user namespace."""
    if shutil.which("unshare"):
        for unshare in (["unshare", "--net"], ["unshare", "--net", "--map-root-user"]):
            prefix = [*unshare, sys.executable, os.path.abspath(__file__), INSIDE]
            if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
                return prefix
    print("No network namespace is available here, so the real CLIs cannot run.", file=sys.stderr)
    return []


def bring_loopback_up():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def run_isolated(command):
    kept = {n: value for n, value in os.environ.items() if n in KEPT_NAMES or n.startswith(KEPT_PREFIXES)}
    locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    with tempfile.TemporaryDirectory(prefix="home", dir="/tmp") as home:
        env = kept | {"HOME": home, "TMUX_TMPDIR": home, "LANG": locale}
        process = subprocess.Popen([*namespace_prefix(), *command], env=env)
        # Ctrl+C reaches the command too, which needs its home until it has cleaned up.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: process.send_signal(signal.SIGINT))
        return process.wait()


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            sys.exit(__doc__)
        case [first, *command] if first == INSIDE:
            bring_loopback_up()
            os.execvp(command[0], command)
        case command:
            sys.exit(run_isolated(command))
