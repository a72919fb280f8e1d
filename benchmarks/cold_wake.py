"""The simulated bill for a cold wake and the ten requests after it: resuming, against a constructed context.

The CLIs and their requests are real. The tokens, the cache and the prices are the stand-in server's.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.rig.model.replies import shell
from tests.rig.rig import CLIS, Rig
from tests.rig.waiting import wait_for

CONTEXT_TOKENS = 240_000
LATER_REQUESTS = 10
SOURCE = "def handler(event):\n    return ledger.refund(event.charge, event.amount)\n"


def bill_usd(cli, armed):
    with Rig() as rig:
        (rig.project / "MEMORY.md").write_text(
            "- The ledger is append-only, and refunds are idempotent.\n" * 300
        )
        agent = rig.start(cli, **({"window_tokens": 1_000_000} if cli == "pi" else {}))
        agent.quit()
        rig.run("coral-tui", "setup", "--yes", "--no-instructions").check_returncode()
        agent.launch()
        for number in range(8):
            (rig.project / f"part{number}.py").write_text(SOURCE * 40)
            agent.say(f"Review part {number}.", shell(f"cat part{number}.py"), "It looks right to me. " * 30)
        # Codex compacts by itself at 244,800 tokens, which the ten requests must not reach.
        agent.grow(CONTEXT_TOKENS - 8000 - agent.context_tokens())
        size = agent.context_tokens()

        rig.server.advance(2 * 3600)
        if armed:
            rig.write_settings("[reset]\nauto = true\ncache_seconds = 1\n")
            rig.spawn("coral-tui", "watch")
            wait_for(lambda: list(rig.home.glob(".local/share/coral-tui/bridge/orders/*.json")), "the order")
            wait_for(lambda: '"cold": true' in rig.run("coral-tui", "status", "--json").stdout, "the expiry")
        before = agent.cost_dollars()
        agent.say("Carry on.", *(shell("head -20 part0.py") for _ in range(LATER_REQUESTS)), "Done.")
        return size, agent.cost_dollars() - before


def main():
    print("| Harness | Context | Resuming | Constructed | Saved |\n|---|---|---|---|---|")
    for cli in CLIS:
        (size, resumed), (_, constructed) = bill_usd(cli, armed=False), bill_usd(cli, armed=True)
        saved = 1 - constructed / resumed
        print(
            f"| {cli} | {size / 1000:.0f}k | ${resumed:.2f} | ${constructed:.2f} | {saved:.0%} |", flush=True
        )


if __name__ == "__main__":
    main()
