"""A simulated team's board, tasks and handoff note."""

from coral_tui.store.board import open_board
from coral_tui.store.messages import PERSON, Messages
from coral_tui.teams.board import Board

NOTE = """Task 2: make refunds safe to retry.

Done
- Reproduced the double payout in tests/test_refunds.py.
- Cause: the gateway times out after it has paid, and we send the request again.

Next
- Store a key with each refund, in the same transaction.
- Do not run the migration on staging until deploy says so."""

# Minutes ago, sender, text.
_TALK = (
    (52, PERSON, "@deploy A customer was refunded twice. Find out why, and ship a fix today."),
    (49, "deploy", "@billing take the retry logic. @frontend stop the double click."),
    (31, "billing", "Reproduced: the gateway times out after it has paid, and we send the request again."),
    (12, "frontend", "@billing which status means that a retry is in flight?"),
    (9, "billing", "@frontend it is 409. @reviewer the migration is ready for you."),
    (2, "deploy", "@person may I run the migration on staging?"),
)


def scene_boards(folder, now):
    shop, lab = (Board(folder, team_id, folder / "settings.toml") for team_id in (1, 2))
    with open_board(folder).writing() as db:
        for minutes_ago, sender, text in _TALK:
            Messages(db, shop.team_id).add(now - 60 * minutes_ago, sender, text, [])
    for title, owner in (
        ("Reproduce the double payout", "billing"),
        ("Make refunds safe to retry", "billing"),
        ("Disable Refund while it retries", "frontend"),
        ("Review the migration", None),
        ("Write the release note", None),
    ):
        task = shop.add_task(owner or "deploy", title)
        if owner:
            shop.claim(owner, task.id)
        if task.id == 1:
            shop.finish(owner)
    return {"shop": shop, "lab": lab}
