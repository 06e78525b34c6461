"""Exceptions whose message is safe to show to the invoking user."""


class UserError(Exception):
    """An expected failure. The message is shown verbatim, and never contains a member's message text."""


class PermissionDeniedError(UserError):
    """The invoking user lacks the required permission."""


class UnsupportedError(UserError):
    """The platform lacks a required capability."""


class JobCancelledError(UserError):
    """A user cancelled the job."""

    def __init__(self) -> None:
        super().__init__("The job was cancelled, and changed nothing.")


class TransientError(UserError):
    """A dependency such as the database or a platform API is unavailable; the operation can be retried."""


class OverloadedError(TransientError):
    """A process-wide capacity limit is reached."""

    def __init__(self, message: str = "The bot is busy. Try again in a moment.") -> None:
        super().__init__(message)


class ConcurrencyLimitError(OverloadedError):
    """The caller's own in-flight limit is reached. `retry_after` is in seconds."""

    def __init__(self, message: str, retry_after: float = 1.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after
