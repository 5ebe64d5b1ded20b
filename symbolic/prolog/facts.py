"""Graphs as files of Prolog facts: `at(Id, Split, Label, Term, Cited).`"""

import codecs
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from symbolic.content.columns import Categories
from symbolic.core.errors import InputError
from symbolic.core.kernels import thread_count
from symbolic.core.progress import progress_bar
from symbolic.prolog.blocks import INTEGER, Block, LineProblem, parse_block
from symbolic.prolog.clauses import Extras
from symbolic.prolog.directives import InForce
from symbolic.prolog.fact_scanner import CITED_END, ID, LABEL, POSITION, SPLIT
from symbolic.prolog.stretches import MAX_CLAUSE_BYTES, UNREADABLE, stretches, too_long
from symbolic.prolog.typed_facts import edges_of, node_types_of
from symbolic.terms import TermStore

BLOCK_BYTES = 8 << 20
_SHOWN_DIRECTIVES = 3


@dataclass(frozen=True)
class Facts:
    """A graph whose nodes are numbered in the order of the file."""

    ids: list[str]
    splits: np.ndarray  # values of SPLITS
    labels: np.ndarray  # as in the file; UNKNOWN where it says `none`
    terms: TermStore
    edge_index: np.ndarray
    dropped: dict[str, int] = field(default_factory=dict)  # edges left out on loading, by reason
    node_types: Categories | None = None
    edge_types: Categories | None = None
    edge_weights: np.ndarray | None = None
    account: list[str] = field(default_factory=list)  # sentences on what was read beside at/5, and what was not


def read_facts(path: str | Path) -> Facts:
    """Read a `.pro` or `.pro.gz` file."""
    path, extras = Path(path), Extras()
    try:
        blocks = list(_read_blocks(path, extras))
    except UNREADABLE as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if not any(len(block.rows) for block in blocks):
        raise InputError(f"{path} holds no facts like at(Id, Split, Label, Term, Cited).")

    rows = np.concatenate([block.rows for block in blocks])
    names: dict[str, int] = {}
    codes = np.concatenate([_id_codes(block.rows[:, ID], block, names) for block in blocks])
    cited = np.concatenate([_id_codes(block.cited, block, names) for block in blocks])
    spelled = list(names)
    ids = [str(code) if code >= 0 else spelled[-1 - code] for code in codes.tolist()]

    order = np.argsort(codes, kind="stable")
    ordered = codes[order]
    for repeat in np.flatnonzero(ordered[1:] == ordered[:-1])[:1]:
        first, again = order[repeat : repeat + 2]
        lines = rows[:, POSITION]
        raise InputError(f"{path}, line {lines[again]}: node {ids[again]} already has a fact, on line {lines[first]}")
    if ordered[0] == 0 and ordered[-1] == len(ids) - 1:  # the usual numbering needs no search
        places = cited.clip(0, len(ids) - 1)
    else:
        places = np.searchsorted(ordered, cited).clip(max=len(ids) - 1)
    targets = np.where(ordered[places] == cited, order[places], -1)
    degrees = np.concatenate([np.diff(block.rows[:, CITED_END], prepend=0) for block in blocks])
    sources = np.repeat(np.arange(len(ids)), degrees)

    account = _skipped(extras.directives)
    node_types = node_types_of(path, extras.node_types, ids, account)
    edges = edges_of(path, extras.edges, ids, sources, targets, account)
    return Facts(
        ids=ids,
        splits=rows[:, SPLIT].astype(np.int8),
        labels=rows[:, LABEL].copy(),
        terms=TermStore.concatenate([block.terms for block in blocks]),
        edge_index=edges.edge_index,
        dropped=edges.dropped,
        node_types=node_types,
        edge_types=edges.types,
        edge_weights=edges.weights,
        account=account,
    )


def _read_blocks(path: Path, extras: Extras) -> Iterator[Block]:
    """Parse stretches on all cores, each on the bet that nothing before it matters. A lost bet is parsed again."""
    line, rest, in_force = 1, b"", InForce()
    for data, bet, is_last in _bets(path):
        try:
            block = parse_block(rest + data, is_last, in_force) if rest or in_force else bet.result()
        except LineProblem as problem:
            raise InputError(f"{path}, line {line + problem.line}, {problem}") from None
        block.rows[:, POSITION] += line
        extras.extend(block.extras, line)
        line, rest, in_force = line + block.lines, block.rest, block.in_force
        if len(rest) > MAX_CLAUSE_BYTES:
            raise too_long(f"{path}, line {line}", "a clause or a comment")
        yield block


def _bets(path: Path) -> Iterator[tuple[bytes, Future[Block], bool]]:
    pending: deque[tuple[bytes, Future[Block], bool]] = deque()
    with ThreadPoolExecutor(thread_count()) as pool, progress_bar(f"Reading {path.name}", None, "B") as bar:
        unread = stretches(path, BLOCK_BYTES)
        data = next(unread, b"")
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(f"{path} is in UTF-16; save it as UTF-8")
        data = data.removeprefix(codecs.BOM_UTF8)
        if data.startswith(b"#!"):  # a script's first line, which Prolog passes over
            data = b"%" + data
        while data:
            following = next(unread, b"")
            pending.append((data, pool.submit(parse_block, data, not following, InForce()), not following))
            bar.update(len(data))
            data = following
            if len(pending) > thread_count():
                yield pending.popleft()
        yield from pending


def _skipped(directives: list[str]) -> list[str]:
    """Every export declares its encoding, and that is how the file was read."""
    skipped = [directive for directive in directives if directive != ":- encoding(utf8)."]
    shown = ", ".join(f"`{directive}`" for directive in skipped[:_SHOWN_DIRECTIVES])
    more = f" and {len(skipped) - _SHOWN_DIRECTIVES:,} more" if len(skipped) > _SHOWN_DIRECTIVES else ""
    return [f"Directives were skipped, and not run: {shown}{more}."] if skipped else []


def _id_codes(codes: np.ndarray, block: Block, names: dict[str, int]) -> np.ndarray:
    """Give ids codes that hold across blocks: an integer's own value, or -1 minus its place in `names`."""
    codes, named = codes.copy(), codes < 0
    tokens, places = np.unique(-1 - codes[named], return_inverse=True)
    spelled = [block.terms.symbols[token] for token in tokens.tolist()]
    common = [int(name) if INTEGER.fullmatch(name) else -1 - names.setdefault(name, len(names)) for name in spelled]
    codes[named] = np.array(common, np.int64)[places]
    return codes
