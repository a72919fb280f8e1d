"""A simulated agent that looks like Claude Code from outside: its process, screen and files.

It calls no model and runs no command. It uses the standard library alone, so that a hundred can run at once.
"""
