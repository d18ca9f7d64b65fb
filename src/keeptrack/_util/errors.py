"""The one exception that users are meant to see."""


class InputError(ValueError):
    """The input cannot be used. The message names the file, the cause and the way out."""
