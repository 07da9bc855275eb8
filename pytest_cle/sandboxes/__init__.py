"""Places where an agent, a check or submitted code runs: one file for each, behind `base.Sandbox`."""
