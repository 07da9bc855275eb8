"""Runs as one HTML page that works offline, and as Markdown for a pull request."""
