"""Which keys concern a method, given the `settings` that its entry lists."""

from collections.abc import Sequence

# These change what is run or written, and where, but no method's answers.
_HOUSEKEEPING = (
    *("methods", "explain", "export", "report", "summary", "cache_dir", "tracking"),
    *("parser.workers", "parser.scheduler"),
)
# These concern only the methods that list them. Any other key, such as the data's or the split's, concerns all.
_LISTED = ("symbolic", "neural", "augment", "parser")


def concerns(key: str, settings: Sequence[str]) -> bool:
    if is_under(key, _HOUSEKEEPING):
        return False
    holds_a_setting = any(is_under(setting, [key]) for setting in settings)  # as `neural.models` does
    return not is_under(key, _LISTED) or is_under(key, settings) or holds_a_setting


def is_under(key: str, names: Sequence[str]) -> bool:
    """Tell whether a key is one of these, or lies within one."""
    return any(f"{key}.".startswith(f"{name}.") for name in names)
