"""The exam's own API, for a person or an agent that runs elsewhere."""
