"""The run folder: the plan, results, journal and checkpoints, and their formats."""
