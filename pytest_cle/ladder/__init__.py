"""The ladder format: loading, lessons, pinned sources and tool environments."""
