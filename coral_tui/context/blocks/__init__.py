"""One module for each block: `write(material, budget_tokens)` gives its text, or nothing."""
