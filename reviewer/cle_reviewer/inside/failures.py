"""The ways in which a script can end badly, by who is at fault."""


class LadderFault(BaseException):
    """The ladder or the machine is at fault. It is no Exception, so a check's own `except` cannot swallow it."""


class ReaderFault(LadderFault):
    """A reader could not run, so nothing is known about the file."""


class Unreadable(AssertionError):
    """The submitted file is at fault. Like any failed assertion, this leaves the item unmet."""
