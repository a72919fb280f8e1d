"""All tmux calls."""
