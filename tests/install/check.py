"""Install the project as a user would, from a wheel and from a git URL, and run it away from the checkout.

This downloads dependencies, so it is not part of the pytest suite. The git URL gives the last commit.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PACKAGES = ("coral_tui", "harnesses")
# Each command with its accepted exit codes. No tmux server is running, which two of them may report.
COMMANDS = {
    ("coral-tui", "--help"): {0},
    ("coral-tui", "status"): {0, 1},
    ("coral-tui", "doctor"): {0, 1},
    ("coral-agent", "--help"): {0},
}


def pip(python, *args):
    subprocess.run([python, "-m", "pip", "--quiet", "--disable-pip-version-check", *args], check=True)


def missing_files(environment):
    """Every tracked file of the packages must ship, style sheets and other data included."""
    listing = subprocess.check_output(["git", "ls-files", *PACKAGES], cwd=CHECKOUT, text=True)
    [site_packages] = environment.glob("lib/python*/site-packages")
    return [
        f"{name} is not installed" for name in listing.splitlines() if not (site_packages / name).exists()
    ]


def failed_commands(environment):
    isolate = [sys.executable, CHECKOUT / "tests/rig/isolate.py"]
    for (program, *args), exit_codes in COMMANDS.items():
        command = [*isolate, environment / "bin" / program, *args]
        done = subprocess.run(command, cwd=environment, input="", capture_output=True, text=True, timeout=120)
        output = done.stdout + done.stderr
        if done.returncode not in exit_codes or not output.strip() or "Traceback" in output:
            yield f"{program} {' '.join(args)} exited with {done.returncode}:\n{output}"


def problems_with(source, environment):
    venv.create(environment, with_pip=True, symlinks=True)
    pip(environment / "bin/python", "install", source)
    return [*missing_files(environment), *failed_commands(environment)]


def main():
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", scratch, CHECKOUT)
        [wheel] = Path(scratch).glob("*.whl")
        for name, source in {"wheel": wheel, "git": f"git+{CHECKOUT.as_uri()}"}.items():
            problems = problems_with(source, Path(scratch, name))
            print(f"Install from {name}: {'FAILED' if problems else 'ok'}", *problems, sep="\n", flush=True)
            failed = failed or bool(problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
