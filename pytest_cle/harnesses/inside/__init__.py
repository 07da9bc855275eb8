"""Scripts that run in the sandbox, through `launching.launch`. They cannot import this package."""
