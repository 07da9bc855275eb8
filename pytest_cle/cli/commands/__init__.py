"""One module for each command, with a docstring for its help, `add_arguments(parser)` and `run(arguments)`."""
