"""The walk behind both path similarities.

`forest(a, b, d)` descends two terms in step, through every pair of arguments. Nearly all of those pairs have no symbol
in common at any depth, and below such a pair nothing can extend a sequence. So each branch of `b` first gets a *reach*:
64 bits that say which 64ths of `a` may hold one of its symbols at the same depth. The walk enters a pair of branches
only if the one's reach meets the other's 64ths. A reach may have too many bits, which costs time but changes no score.
"""

from typing import NamedTuple

import numpy as np

from symbolic.core.kernels import inline_kernel, lean_kernel
from symbolic.similarities.hashing import extend

_FEWEST_MARKS = 1 << 14


class Shapes(NamedTuple):
    """A term store's arrays, with each symbol's depth."""

    starts: np.ndarray
    heads: np.ndarray
    spans: np.ndarray
    depths: np.ndarray


class Workspace(NamedTuple):
    marks: np.ndarray  # by a hash of symbol and depth: the 64ths of `a` that have it
    extents: np.ndarray  # the 64ths that each branch of `a` covers
    skips: np.ndarray  # for each branch of `a`: the end of the run of its siblings that cover the same 64ths
    reaches: np.ndarray
    reach_by_depth: np.ndarray
    stack: np.ndarray
    seen: np.ndarray  # a hash table of sequences, each with the round in which it was seen
    ends: np.ndarray  # for explanations: the pair of positions at which each counted sequence ends
    counts: np.ndarray  # the round, and the number of sequences that the last pair counted


def new_workspace(largest_term: int, largest_query: int, sequences: int, ends: int) -> Workspace:
    """Make room for this many distinct sequences, a power of two, in one `paths` set."""
    return Workspace(
        marks=np.zeros(max(_FEWEST_MARKS, 8 * largest_query), np.uint64),
        extents=np.empty(largest_term, np.uint64),
        skips=np.empty(largest_term, np.int64),
        reaches=np.empty(largest_term, np.uint64),
        reach_by_depth=np.zeros(largest_term + 1, np.uint64),
        stack=np.empty((2 * largest_term + 2, 6), np.int64),
        seen=np.zeros((2 * sequences, 2), np.int64),
        ends=np.empty((ends, 2), np.int64),
        counts=np.zeros(2, np.int64),
    )


@lean_kernel
def fill_depths(first: int, last: int, shapes: Shapes, closing: np.ndarray) -> None:
    """`closing` starts and ends at zero. It counts the branches that end at each position."""
    for term in range(first, last):
        start, end = shapes.starts[term], shapes.starts[term + 1]
        spans, depths, depth = shapes.spans[start:end], shapes.depths[start:end], 0
        for at in range(len(spans)):
            closing[np.uint64(at + spans[at])] += 1
        for at in range(len(spans)):
            depths[at] = depth
            depth += 1 - closing[at + 1]
            closing[at + 1] = 0


@lean_kernel
def _mark(head: int, depth: int, marks: int) -> np.uint64:
    code = np.uint32(np.uint32(head) * np.uint32(0x9E3779B1) + np.uint32(depth) * np.uint32(0x85EBCA6B))
    return np.uint64(code) * np.uint64(marks) >> np.uint64(32)


@inline_kernel
def _count(sequence: int, x: int, y: int, space: Workspace) -> bool:
    """Note a sequence that ends at this pair, and return whether it is new in this round."""
    seen, current = space.seen, space.counts[0]
    slot = (sequence >> 1) & (len(seen) - 1)
    while seen[slot, 1] == current:
        if seen[slot, 0] == sequence:
            return False
        slot = (slot + 1) & (len(seen) - 1)
    seen[slot, 0], seen[slot, 1] = sequence, current
    _note_end(x, y, space)
    return True


@inline_kernel
def _note_end(x: int, y: int, space: Workspace) -> None:
    count = space.counts[1]
    if count < len(space.ends):
        space.ends[count, 0], space.ends[count, 1] = x, y
    space.counts[1] = count + 1


@inline_kernel
def _forest(a: int, b: int, shapes: Shapes, split_depth: int, space: Workspace) -> int:
    """Return `forest(a, b, split_depth)` for the terms at these offsets, or -1 if the sequences don't fit."""
    a_heads, a_spans = shapes.heads[a:], shapes.spans[a:]
    heads, spans, depths = shapes.heads[b:], shapes.spans[b:], shapes.depths[b:]
    extents, reaches, by_depth, stack = space.extents, space.reaches, space.reach_by_depth, space.stack
    for backwards in range(spans[0]):
        y, one = np.uint64(spans[0] - 1 - backwards), np.uint64(1)
        depth = np.uint64(depths[y])
        reach = reaches[y] = space.marks[_mark(heads[y], depth, len(space.marks))] | by_depth[depth + one]
        by_depth[depth + one] = 0
        by_depth[depth] |= reach
    by_depth[0] = space.counts[1] = 0

    # An entry is a pair of compounds, the next argument of the second, the sequence so far with its length, and
    # whether that sequence has been counted. Position -1 is a parent above each root.
    stack[0, 0] = stack[0, 1] = -1
    stack[0, 2] = stack[0, 3] = stack[0, 4] = stack[0, 5] = 0
    height, total, distinct = 1, 0, 0
    while height:
        height -= 1
        entry = stack[height]
        x_parent, y_parent, at, sequence, length, counted = entry[0], entry[1], entry[2], entry[3], entry[4], entry[5]
        x_end = a_spans[0] if x_parent < 0 else x_parent + a_spans[x_parent]
        y_end = spans[0] if y_parent < 0 else y_parent + spans[y_parent]
        level = np.int64(depths[at])
        if level == split_depth + 1 and at == y_parent + 1:  # a new pair of trees has a set of its own
            space.counts[0] += 1
            distinct = 0

        ends_here, within = False, extents[max(x_parent, 0)]
        while at < y_end and reaches[at] & within == 0:
            ends_here, at = True, at + spans[at]
        following = height
        if at < y_end and at + spans[at] < y_end:
            entry[2] = at + spans[at]
            height += 1
        else:
            following = -1
        x = x_parent + 1 if at < y_end else x_end
        while x < x_end:
            if reaches[at] & extents[x] == 0:
                ends_here, x = True, space.skips[x]
                continue
            is_last, is_match = (a_spans[x] == 1) | (spans[at] == 1), a_heads[x] == heads[at]
            if is_last and not is_match:
                ends_here = True
            elif is_last and level <= split_depth:
                _note_end(x, at, space)
                total += 1
            elif is_last:
                is_new = _count(extend(sequence, heads[at]), x, at, space)
                total, distinct = total + is_new * (length + 1), distinct + is_new
            else:
                grows = is_match and level >= split_depth
                below = stack[height]
                below[0], below[1], below[2], below[5] = x, at, at + 1, counted and not grows
                below[3], below[4] = extend(sequence, heads[at]) if grows else sequence, length + grows
                height += 1
            if 2 * distinct >= len(space.seen):
                return -1
            x += a_spans[x]
        if ends_here and length and not counted:
            is_new = _count(sequence, x_parent, y_parent, space)
            total, distinct = total + is_new * length, distinct + is_new
            if following >= 0:
                stack[following, 5] = True
            if 2 * distinct >= len(space.seen):
                return -1
    return total


@lean_kernel
def score_lists(
    queries: np.ndarray,
    starts: np.ndarray,
    others: np.ndarray,
    shapes: Shapes,
    split_depth: int,
    space: Workspace,
    scores: np.ndarray,
) -> bool:
    """Score each query against its list. Return False if the workspace has too little room for sequences."""
    for index in range(len(queries)):
        if starts[index] == starts[index + 1]:
            continue
        a = shapes.starts[queries[index]]
        heads, spans, depths = shapes.heads[a:], shapes.spans[a:], shapes.depths[a:]
        scale = (64 << 24) // spans[0]
        for x in range(spans[0] - 1, -1, -1):
            low = np.uint64(1) << np.uint64(x * scale >> 24)
            high = np.uint64(2) << np.uint64((x + spans[x] - 1) * scale >> 24)
            space.extents[x], after = high - low, x + spans[x]
            is_alike = after < spans[0] and depths[after] == depths[x] and space.extents[after] == high - low
            space.skips[x] = space.skips[after] if is_alike else after
            space.marks[_mark(heads[x], depths[x], len(space.marks))] |= low
        for pair in range(starts[index], starts[index + 1]):
            total = _forest(a, shapes.starts[others[pair]], shapes, split_depth, space)
            if total < 0:
                return False
            scores[pair] = np.sqrt(total)
        for x in range(spans[0]):
            space.marks[_mark(heads[x], depths[x], len(space.marks))] = 0
    return True
