"""Simulated agents on a private tmux server."""
