"""`coral-tui setup`: show each change, ask, and make it."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from coral_tui import paths
from coral_tui.errors import UsageError
from coral_tui.setup import applying
from coral_tui.setup.files import RefusedError, check_writable
from coral_tui.setup.offers import Target, targets
from coral_tui.setup.planning import Change, plan_install, plan_undo
from coral_tui.setup.receipt import load_receipt
from coral_tui.setup.showing import describe
from coral_tui.wording import one_line


def run(arguments: Namespace) -> int:
    session = _Session(arguments.yes, declined={"instructions"} if arguments.no_instructions else set())
    every = targets(session.data_folder, os.environ)
    chosen = every if arguments.undo else [target for target in every if target.is_present]
    refused = False
    for target in chosen:
        try:
            (session.undo if arguments.undo else session.install)(target)
        except RefusedError as error:
            refused = True
            sys.stdout.flush()
            print(f"coral-tui: {target.title}: {one_line(str(error))}", file=sys.stderr)
    if arguments.undo:
        if not (session.has_asked or refused):
            print("Nothing to undo.")
    else:
        if not chosen:
            print("Found no harness on PATH, and no config folder of one. Install one, then run this again.")
        for target in every:
            if target.integration is None:
                print(f"{target.title} needs no setup: coral-tui works with it through its pane.")
    if session.has_asked and not (arguments.yes or sys.stdin.isatty()):
        sys.stdout.flush()
        raise UsageError("nothing was changed, as there is no terminal to ask on: add --yes to accept")
    return int(refused)


class _Session:
    def __init__(self, accepts_all: bool, declined: set[str]) -> None:
        self._accepts_all, self._declined = accepts_all, declined
        self.data_folder = paths.data_folder()
        self.has_asked = False

    def install(self, target: Target) -> None:
        if target.integration is None:
            return
        offers = [offer for offer in target.offers if offer.key not in self._declined]
        # Every file is tried before any is written, so that a refusal leaves the harness as it was.
        pending = plan_install(
            [edit for offer in offers for edit in offer.edits], load_receipt(self.data_folder)
        )
        for change in pending:
            check_writable(change.path)
        if not pending:
            print(f"{target.title}: already set up.\n")
            return
        print(f"{target.title}: setup adds {target.integration.gain.rstrip('.')}.")
        for offer in offers:
            changes = plan_install(offer.edits, load_receipt(self.data_folder))
            if changes and self._agrees(changes, offer.question):
                applying.install(self.data_folder, target.name, changes)
                is_main = offer is offers[0]
                print(
                    f"Installed. Running agents: {target.integration.activation}"
                    if is_main
                    else "Added, for new sessions."
                )
        print()

    def undo(self, target: Target) -> None:
        receipt = load_receipt(self.data_folder)
        changes = plan_undo(target, receipt)
        if changes:
            print(f"{target.title}:")
            if self._agrees(changes, f"Take coral-tui out of {target.title}?"):
                applying.undo(self.data_folder, target.name, changes)
                print("Removed. Restart its running agents to unload it.")
            print()
        elif any(entry.harness == target.name for entry in receipt.files.values()):
            applying.undo(self.data_folder, target.name, [])  # taken out by hand: only our records are left

    def _agrees(self, changes: Sequence[Change], question: str) -> bool:
        self.has_asked = True
        print("\n".join(map(describe, changes)))
        if self._accepts_all or not sys.stdin.isatty():
            return self._accepts_all
        print(f"{question} [y/N] ", end="", flush=True)
        agrees = sys.stdin.readline().strip().lower() in ("y", "yes")
        if not agrees:
            print("Left as it is.")
        return agrees
