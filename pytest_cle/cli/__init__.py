"""The `cle` command."""
