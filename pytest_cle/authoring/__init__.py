"""Tools for those who write ladders."""
