"""Recall of what an agent said and saw."""
