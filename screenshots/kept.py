"""What a simulated agent would keep."""

from coral_tui.supervisor.fleet import Preview, PreviewPart

_MEMORY = """# Billing
- Amounts are whole cents. Never use a float.
- The gateway retries for 24 hours, so every handler must be idempotent.
- Run `pytest -q` before finishing a task."""
_MESSAGES = """user: Make refunds safe to retry
you: Refunds are now idempotent: a repeated request returns the first result instead of paying twice."""
_FILES = """billing/refunds.py
    def refund(charge, amount, key):
        if earlier := refunds.find(key):
            return earlier
        return refunds.record(key, gateway.refund(charge, amount))"""
_ACTIONS = """  Read billing/refunds.py
! Bash pytest -q
* Edit billing/refunds.py
  Bash pytest -q"""
_PARTS = (
    PreviewPart("memory", _MEMORY, 2840, 4000),
    PreviewPart("rules", "", 0, 500),
    PreviewPart("files", _FILES, 1530, 2000),
    PreviewPart("file names", "billing: refunds.py*, gateway.py", 180, 1000),
    PreviewPart("messages", _MESSAGES, 2310, 2500),
    PreviewPart("actions", _ACTIONS, 260, 600),
    PreviewPart("request", "Make refunds safe to retry", 20, 500),
    PreviewPart("now", "Your open task: Make refunds safe to retry", 95, 400),
)


def scene_preview(mode, tokens_before):
    text = "\n\n".join(part.text for part in _PARTS if part.text)
    return Preview(mode, _PARTS, text, sum(part.tokens for part in _PARTS), tokens_before, estimated=True)
