"""The one kind of error that is meant for the user's eyes."""


class LogtuiError(Exception):
    """Bad input or usage. The message is one line that names the cause and, where there is one, the remedy."""


def reason(error: BaseException) -> str:
    """Why an operation failed, in words that fit after a file's name and a colon."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return str(error) or type(error).__name__
