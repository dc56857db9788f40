"""The one kind of error that a person is meant to read."""


class DigestbotError(Exception):
    """Gives the place, the cause and the fix. Commands print it without a traceback."""
