"""The one error that users are meant to see."""


class LabError(ValueError):
    """Bad input. The message names the cause and the cure in a line or two."""
