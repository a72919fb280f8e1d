"""What the Claude Code plugin adds to an ordinary prompt: the time from Enter to the model's request.

    python tests/rig/isolate.py python -m benchmarks.claude_plugin_delay

Two real CLIs take turns against the stand-in server. One has the plugin, and an order that is not yet due.
"""

import json
import statistics
import sys
import time

from benchmarks.measuring import print_table
from harnesses.claude.integration import INTEGRATION
from harnesses.integration import Site
from tests.rig.clis.agent import Agent
from tests.rig.rig import Rig

PROMPTS = 40
PYTHON_STARTS = 5


def start_with_plugin(rig: Rig) -> Agent:
    environ = {"CLAUDE_CONFIG_DIR": str(rig.folder("with-plugin"))}
    # The command leaves a file named after each event.
    site = Site(environ, ("sh", "-c", 'touch "$0/$1"', str(rig.home)), rig.folder("bridge"))
    for edit in INTEGRATION.edits(site):
        edit.path.parent.mkdir(parents=True, exist_ok=True)
        edit.path.write_text(edit.add(None))
    agent = rig.start("claude", config_dir="with-plugin")
    agent.wait_for((rig.home / "hello").exists, "the plugin to load")
    agent.say("Warm up.", "Warm.")
    order = rig.folder("bridge/orders") / f"{agent.transcript().stem}.json"
    order.write_text(json.dumps({"wake_after": time.time() + 3600}))
    return agent


def prompt_seconds(agent: Agent, text: str) -> float:
    earlier = len(agent.requests("turn"))
    agent.account.expected_prompt = text
    agent.draft(text)
    start = time.time()
    agent.press("Enter")
    return agent.wait_for_turn(after=earlier).at - start


def python_seconds(rig: Rig) -> float:
    start = time.perf_counter()
    for _ in range(PYTHON_STARTS):
        rig.run(sys.executable, "-c", "pass")
    return time.perf_counter() - start


def main() -> None:
    with Rig() as rig:
        plain, plugged = rig.start("claude"), start_with_plugin(rig)
        plain.say("Warm up.", "Warm.")
        rounds = [
            (prompt_seconds(plain, text), prompt_seconds(plugged, text), python_seconds(rig))
            for text in (f"Prompt {number}." for number in range(PROMPTS))
        ]
    without, with_plugin, python = map(statistics.median, zip(*rounds, strict=True))
    medians = (without, with_plugin, with_plugin - without, python)
    header = ("No plugin", "Plugin", "Added", f"{PYTHON_STARTS} Python starts")
    print_table(header, [[f"{median * 1000:.0f} ms" for median in medians]])


if __name__ == "__main__":
    main()
