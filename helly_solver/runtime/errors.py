"""The exceptions that callers handle, and the formatting of values in their messages."""

MAX_VALUE_LENGTH = 60


class InputError(ValueError):
    """A file, an argument or a size is invalid. The message is one line that names the cause."""


class CheckError(Exception):
    """A witness or a certificate does not prove what the result claims."""


class Stopped(Exception):
    """The computation was cancelled, usually by its time limit. The bounds that it recorded remain valid."""


class Interrupted(Stopped):
    """The computation was cancelled by Ctrl-C or SIGTERM."""


class ChildDiedError(ChildProcessError):
    """A child process ended without a result, usually because the system killed it for lack of memory."""


def format_value(value: object) -> str:
    """Return the `repr` of a user's value, truncated to `MAX_VALUE_LENGTH` characters."""
    text = repr(value)
    return text if len(text) <= MAX_VALUE_LENGTH else text[: MAX_VALUE_LENGTH - 3] + "..."
