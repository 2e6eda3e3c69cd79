"""The one error that is the user's to fix."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy; commands print it and exit with 2."""
