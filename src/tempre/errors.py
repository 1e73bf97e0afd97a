"""Errors that the user can fix, each told in one message."""


class TempreError(Exception):
    """Shown without a traceback. The message names the place and never quotes a note."""

    def line(self) -> str:
        return f"tempre: error: {self}"


class TemporaryError(TempreError):
    """A fault outside the job that may pass, such as a server that is down. A retry can mend it."""


def is_transient_status(status: int | None) -> bool:
    """Tell whether a request may succeed later, after this HTTP status or a lost connection."""
    return status is None or status in (408, 429) or status >= 500
