"""The exception whose message is shown to the user, and the wording of other exceptions for such messages."""


class LogtuiError(Exception):
    """An error in input or usage. Its message is one line that names the cause and, if there is one, the remedy."""


def reason(error: BaseException) -> str:
    """Why an operation failed, in words that fit after a file's name and a colon."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return str(error) or type(error).__name__
