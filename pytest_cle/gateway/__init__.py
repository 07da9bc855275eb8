"""The agent's way to its model: it holds the real keys, counts tokens and tells provider faults from results."""
