"""Teams, their board and their tasks."""
