"""When to reset. Pure: time is an argument."""
