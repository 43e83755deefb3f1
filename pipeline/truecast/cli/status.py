"""How the command ends."""

SUCCESS, FAILURE, BAD_INPUT = 0, 1, 2


class RunError(Exception):
    """A run broke. The message is its cause, and the traceback is in the UI."""
