"""How long Codex's prompt hook takes, beside a bare Python start.

Run it from the checkout: python -m benchmarks.codex_hook
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.harnesses.codex.bridging import Stub
from tests.harnesses.codex.builders import line, thread_id, write_rollout

RUNS = 30


def median_milliseconds(command, stdin=""):
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(command, input=stdin, text=True, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def main():
    with tempfile.TemporaryDirectory() as folder:
        home, thread = Path(folder, ".codex"), thread_id(1)
        stub = Stub(home.parent).install()
        rollout = write_rollout(home, thread, line("event_msg/task_started", turn_id="turn"))
        hook = json.loads((home / "hooks.json").read_text())["hooks"]["UserPromptSubmit"][0]["hooks"][0]
        event = {"session_id": thread, "turn_id": "turn", "transcript_path": str(rollout), "prompt": "Go on."}
        stdin = json.dumps(event, separators=(",", ":"))
        bare = median_milliseconds([sys.executable, "-c", "pass"])
        print(f"bare Python start: {bare:.1f} ms")
        for case, wake_after in {"no order": None, "order not due": 2**40, "due, stub command": 1}.items():
            if wake_after:
                stub.order(thread, wake_after)
            taken = median_milliseconds(["sh", "-c", hook["command"]], stdin)
            print(f"{case}: {taken:.1f} ms, {taken / bare:.1f} starts")


if __name__ == "__main__":
    main()
