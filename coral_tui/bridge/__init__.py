"""Our side of the integrations that run inside the harnesses."""
