"""Antigravity CLI (`agy`)."""
