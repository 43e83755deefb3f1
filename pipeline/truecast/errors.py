"""The one failure that is the user's to fix."""


class InputError(ValueError):
    """Input or settings that must change. The message names the cause and what settles it."""
