"""The one error type for what users can fix."""


class SwashplateError(ValueError):
    """Bad input or settings. The message gives the cause and the remedy."""
