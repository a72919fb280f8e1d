"""The `coral-tui` and `coral-agent` commands."""
