"""A small agent of our own, for testing a memory library or a model by itself."""
