"""The one path by which an agent is reset or typed to."""
