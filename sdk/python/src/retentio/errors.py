"""One exception for each error code. The codes are the same in process and from a server."""

from __future__ import annotations


class RetentioError(Exception):
    """Any failure. Its text names the cause and the remedy."""

    code: str = "internal"
    """The stable name of the kind of failure."""

    def __init__(self, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.retry_after = retry_after
        """The seconds to wait before trying again, when that is known."""

    @staticmethod
    def of(code: str, detail: str, retry_after: float | None = None) -> RetentioError:
        """The exception for a code. One that this version does not know gives a plain `RetentioError`."""
        kinds = (kind for kind in RetentioError.__subclasses__() if kind.code == code)
        error = next(kinds, RetentioError)(detail, retry_after)
        error.code = code
        return error


class InvalidInputError(RetentioError, ValueError):
    """A field, flag or file is wrong."""

    code = "invalid_input"


class TooLargeError(RetentioError):
    """The input is past a stated limit."""

    code = "too_large"


class BudgetTooSmallError(RetentioError):
    """The budget cannot hold what must not be evicted."""

    code = "budget_too_small"


class InvalidConfigError(RetentioError):
    """A setting is wrong."""

    code = "invalid_config"


class NotFoundError(RetentioError, LookupError):
    """The thing named does not exist."""

    code = "not_found"


class ConflictError(RetentioError):
    """The write contradicts what is stored."""

    code = "conflict"


class UnauthenticatedError(RetentioError):
    """The request has no valid key."""

    code = "unauthenticated"


class ForbiddenError(RetentioError):
    """The key does not allow this."""

    code = "forbidden"


class RateLimitedError(RetentioError):
    """The key has made too many requests."""

    code = "rate_limited"


class OverloadedError(RetentioError):
    """The node has too much work in hand."""

    code = "overloaded"


class DeadlineExceededError(RetentioError):
    """The deadline passed before there was any answer."""

    code = "deadline_exceeded"


class StoreUnavailableError(RetentioError):
    """The store cannot be reached or written to just now."""

    code = "store_unavailable"


class StoreIncompatibleError(RetentioError):
    """The store is damaged, newer than this program, or not a Retentio store."""

    code = "store_incompatible"


class ModelUnavailableError(RetentioError):
    """A model cannot be loaded or reached just now."""

    code = "model_unavailable"


class ModelRefusedError(RetentioError):
    """A provider refused the call, and would refuse it again."""

    code = "model_refused"


class UnsupportedError(RetentioError):
    """The option is known, but not offered."""

    code = "unsupported"


class InternalError(RetentioError):
    """A fault in Retentio."""

    code = "internal"


class UnreachableError(RetentioError):
    """No reply came from the server. Its text says whether a write may have been stored all the same."""

    code = "unreachable"
