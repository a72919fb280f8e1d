"""Drivers for the real CLIs."""
