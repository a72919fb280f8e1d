"""Watches coding agents in tmux, sheds their context safely, and lets them recall what was dropped."""
