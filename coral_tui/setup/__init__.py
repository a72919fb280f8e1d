"""Installs and removes the integrations."""
