"""The Pi coding agent."""
