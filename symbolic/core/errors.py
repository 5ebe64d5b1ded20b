"""The error for mistakes that a user can mend."""

from collections.abc import Collection
from numbers import Integral


class InputError(ValueError):
    """Bad input or settings. The message names the cause, so the command line shows it without a traceback."""


def require_choice(setting: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"unknown {setting} {value!r}; choose one of: {', '.join(choices)}")


def require_at_least(minimum: int, **settings: object) -> None:
    for setting, value in settings.items():
        if not isinstance(value, Integral):
            raise InputError(f"{setting} must be a whole number, not {value!r}")
        if int(value) < minimum:
            raise InputError(f"{setting} must be at least {minimum}, not {value}")


def first_line(error: BaseException) -> str:
    """Quote a library's error, whose other lines are advice for its own users."""
    return str(error).strip().partition("\n")[0]
