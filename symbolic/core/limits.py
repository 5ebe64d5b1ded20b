"""How far a packed file may unpack. A few kilobytes can be made to hold more than any machine's memory."""

from pathlib import Path

from symbolic.core.errors import InputError

ALWAYS_UNPACKED_BYTES = 200_000_000  # any file may unpack to this, which is read in a moment
MAX_UNPACKING_RATIO = 100  # real tables shrink 3 to 30 times, and a bomb 1,000 times or more
MAX_UNPACKED_BYTES = 2_000_000_000  # ten times the titles and abstracts of ogbn-arxiv


def unpacking_limit(path: Path) -> int:
    return min(max(ALWAYS_UNPACKED_BYTES, MAX_UNPACKING_RATIO * path.stat().st_size), MAX_UNPACKED_BYTES)


def require_within_limit(path: Path, unpacked_bytes: int) -> None:
    limit = unpacking_limit(path)
    if unpacked_bytes > limit:
        raise InputError(
            f"{path} unpacks to more than {limit // 1_000_000:,} MB, the limit for a file of its size. "
            "If you trust it, save its content as a plain file, without compression"
        )
