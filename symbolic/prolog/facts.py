"""Graphs as files of Prolog facts: `at(Id, Split, Label, Term, Cited).`"""

import codecs
import gzip
import os
import re
import zlib
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from symbolic.core.arrays import starts_of
from symbolic.core.errors import InputError
from symbolic.core.kernels import thread_count
from symbolic.core.progress import progress_bar
from symbolic.core.storage import atomic_path
from symbolic.graph.edges import clean_edges, outgoing
from symbolic.method import TEST, TRAIN, UNASSIGNED, UNKNOWN, VALID
from symbolic.prolog import fact_scanner, scanner
from symbolic.prolog.fact_scanner import CITED_END, ID, LABEL, POSITION, SPLIT, TERM_END
from symbolic.prolog.syntax import SyntaxProblem, excerpt, scan, symbols_of
from symbolic.terms import TermStore, quote, spell

NONE = "none"  # stands for the split or the label of a node that has none
SPLITS = {"tr": TRAIN, "va": VALID, "te": TEST, NONE: UNASSIGNED}
BLOCK_BYTES = 8 << 20

_INTEGER = re.compile(f"0|[1-9][0-9]{{0,{fact_scanner.MAX_DIGITS - 1}}}")
_DECLARATION = re.compile(rb"^:- *(encoding\(utf8\)|(dynamic|discontiguous|multifile)[ (]+at */ *5\)?) *\.", re.M)
_HEADER = ":- encoding(utf8).\n% at(Id, Split, Label, Term, Cited)\n"
_SEAL_OR_NOTHING = re.compile(rb"(% termvote checksum [0-9a-f]{8}\n)?")
_SHORTEST_FACT = len("at(a,b,c,d,[]).")
_UNREADABLE = (OSError, EOFError, zlib.error)  # the last two come from a damaged gzip


@dataclass(frozen=True)
class Facts:
    """A graph whose nodes are numbered in the order of the file."""

    ids: list[str]
    splits: np.ndarray  # values of SPLITS
    labels: np.ndarray  # as in the file; UNKNOWN where it says `none`
    terms: TermStore
    edge_index: np.ndarray
    dropped: dict[str, int] = field(default_factory=dict)  # edges left out on loading, by reason


class _Block(NamedTuple):
    """The whole facts in a stretch of the file."""

    rows: np.ndarray  # with POSITION turned into a line, counted from the stretch's first
    cited: np.ndarray
    terms: TermStore  # its symbols also name the ids that aren't integers
    lines: int
    rest: bytes  # a fact or a comment that goes on in the next stretch


def read_facts(path: str | Path) -> Facts:
    """Read a `.pro` or `.pro.gz` file."""
    path = Path(path)
    try:
        blocks = list(_read_blocks(path))
    except _UNREADABLE as error:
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
    edge_index, dropped = clean_edges(np.repeat(np.arange(len(ids)), degrees), targets, len(ids))
    terms = TermStore.concatenate([block.terms for block in blocks])
    return Facts(ids, rows[:, SPLIT].astype(np.int8), rows[:, LABEL].copy(), terms, edge_index, dropped)


def write_facts(path: str | Path, facts: Facts, comment: str = "", overwrite: bool = True) -> None:
    """Write a file that Prolog consults, and that `read_facts` reads back unchanged.

    Without `overwrite`, raise FileExistsError if the name is taken, even by a writer that finishes just before.
    """
    path = Path(path)
    target = Path(os.path.realpath(path))  # a symbolic link stays one
    with atomic_path(target) as scratch:
        with _opener(path)(scratch, "wt", encoding="utf-8", newline="\n") as file:
            checksum = 0
            for line in _lines(facts, comment, f"Writing {path.name}"):
                file.write(line)
                checksum = zlib.crc32(line.encode(), checksum)
            file.write(_seal(checksum))
        if not overwrite:
            _claim(target, scratch)


def holds_exactly(path: Path, facts: Facts, comment: str = "") -> bool:
    """Tell whether the file, once uncompressed, is what `write_facts` would write, with or without its checksum."""
    try:
        with _opener(path)(path, "rb") as file, closing(_lines(facts, comment, f"Checking {path.name}")) as lines:
            if not all(file.read(len(line)) == line for line in map(str.encode, lines)):
                return False
            return _SEAL_OR_NOTHING.fullmatch(file.read(BLOCK_BYTES)) is not None
    except _UNREADABLE:
        return False


def looks_exported(path: Path) -> bool:
    """Tell whether the file opens with the header that `write_facts` gives it, edited or not."""
    try:
        with _opener(path)(path, "rb") as file:
            return _HEADER.encode() in file.read(BLOCK_BYTES)
    except _UNREADABLE:
        return False


def is_unedited(path: Path) -> bool:
    """Tell whether the file ends with the checksum of all its other lines, as `write_facts` left it."""
    checksum, last = 0, b""
    try:
        with _opener(path)(path, "rb") as file:
            for line in file:
                checksum, last = zlib.crc32(last, checksum), line
    except _UNREADABLE:
        return False
    return last == _seal(checksum).encode()


def _seal(checksum: int) -> str:
    return f"% termvote checksum {checksum:08x}\n"


def _lines(facts: Facts, comment: str, activity: str) -> Generator[str, None, None]:
    terms = facts.terms
    ids = np.array([name if _INTEGER.fullmatch(name) else quote(name) for name in facts.ids], object)
    atoms = np.array([quote(symbol) for symbol in terms.symbols], object)
    tags = {code: tag for tag, code in SPLITS.items()}
    starts, targets = outgoing(facts.edge_index, len(ids))
    yield from (f"% {line}\n" for line in comment.splitlines())
    yield _HEADER
    with progress_bar(activity, len(ids), "fact") as bar:
        for node, (split, label) in enumerate(zip(facts.splits.tolist(), facts.labels.tolist(), strict=True)):
            part = slice(terms.starts[node], terms.starts[node + 1])
            term = spell(atoms[terms.heads[part]].tolist(), terms.spans[part].tolist())
            cited = ",".join(ids[targets[starts[node] : starts[node + 1]]])
            yield f"at({ids[node]},{tags[split]},{NONE if label == UNKNOWN else label},{term},[{cited}]).\n"
            bar.update()


def _claim(path: Path, content: Path) -> None:
    """Take a name only if it is free. A hard link does that and shows the whole content in the same step."""
    try:
        path.hardlink_to(content)
    except OSError:  # some file systems have no hard links; a name that is taken fails here too
        path.touch(exist_ok=False)


def _opener(path: Path) -> Any:
    return gzip.open if path.suffix.lower() == ".gz" else open


def _read_blocks(path: Path) -> Iterator[_Block]:
    """Parse stretches on all cores, each on the bet that it starts at a fact. One that doesn't is parsed again."""
    line, rest = 1, b""
    for data, bet, is_last in _bets(path):
        data = rest + data
        try:
            block = _parse(data, is_last) if rest else bet.result()
        except SyntaxProblem as problem:
            line += data.count(b"\n", 0, problem.position)
            raise InputError(f"{path}, line {line}, {excerpt(data, problem)}") from None
        block.rows[:, POSITION] += line
        line, rest = line + block.lines, block.rest
        yield block


def _bets(path: Path) -> Iterator[tuple[bytes, Future[_Block], bool]]:
    pending: deque[tuple[bytes, Future[_Block], bool]] = deque()
    with (
        _opener(path)(path, "rb") as file,
        ThreadPoolExecutor(thread_count()) as pool,
        progress_bar(f"Reading {path.name}", None, "B") as bar,
    ):
        data = file.read(BLOCK_BYTES) + file.readline()
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(f"{path} is in UTF-16; save it as UTF-8")
        data = data.removeprefix(codecs.BOM_UTF8)
        if b":-" in data:
            data = _DECLARATION.sub(b"", data)
        while data:
            following = file.read(BLOCK_BYTES) + file.readline()
            pending.append((data, pool.submit(_parse, data, not following), not following))
            bar.update(len(data))
            data = following
            if len(pending) > thread_count():
                yield pending.popleft()
        yield from pending


def _parse(data: bytes, is_last: bool) -> _Block:
    text = np.frombuffer(data + b"\0", np.uint8)
    rows = np.empty((len(data) // _SHORTEST_FACT + 1, len(fact_scanner.FIELDS)), np.int64)
    cited = np.empty(len(data) // 2 + 1, np.int64)
    stop, count, done, space = scan(
        len(data), lambda space: (*fact_scanner.scan_facts(text, space, rows, cited), space)
    )
    position, problem = scanner.explain_failure(stop)
    if stop < 0 and position < len(data):
        raise SyntaxProblem(scanner.PROBLEMS[problem], position)
    if stop < 0 and is_last:
        raise SyntaxProblem("the file ends inside this fact", rows[count, POSITION])
    # Only a comment that never closes can hide a full stop that is put after it.
    tail = np.frombuffer(data[done:] + b"\n.\0", np.uint8)
    unfinished = scanner.skip_layout(tail, 0) != len(tail) - 2
    if unfinished and is_last:
        raise SyntaxProblem("this comment is never closed", data.index(b"/*", done))

    rows, symbols = rows[:count].copy(), symbols_of(data, space)
    _decode(rows, SPLIT, symbols, SPLITS, scanner.NO_SPLIT)
    _decode(rows, LABEL, symbols, {NONE: UNKNOWN}, scanner.NO_LABEL)
    line_ends = np.flatnonzero(text == 10)
    rows[:, POSITION] = np.searchsorted(line_ends, rows[:, POSITION])
    starts = starts_of(np.diff(rows[:, TERM_END], prepend=0))
    terms = TermStore(symbols, space.heads[: starts[-1]].copy(), space.spans[: starts[-1]].copy(), starts)
    rest = data[done:] if unfinished else b""
    edges = rows[-1, CITED_END] if count else 0
    return _Block(rows, cited[:edges].copy(), terms, len(line_ends) - rest.count(b"\n"), rest)


def _decode(rows: np.ndarray, column: int, symbols: list[str], meanings: dict[str, int], problem: int) -> None:
    """Replace the atoms in a column by what they mean. Only a label may be a number."""
    codes, places = np.unique(rows[:, column], return_inverse=True)
    for index, code in enumerate(codes.tolist()):
        name = symbols[-1 - code] if code < 0 else str(code)
        if name not in meanings and not (column == LABEL and _INTEGER.fullmatch(name)):
            raise SyntaxProblem(f"{scanner.PROBLEMS[problem]}, not {name[:40]!r}", rows[places == index, POSITION][0])
        codes[index] = meanings[name] if name in meanings else int(name)
    rows[:, column] = codes[places]


def _id_codes(codes: np.ndarray, block: _Block, names: dict[str, int]) -> np.ndarray:
    """Give ids codes that hold across blocks: an integer's own value, or -1 minus its place in `names`."""
    codes, named = codes.copy(), codes < 0
    tokens, places = np.unique(-1 - codes[named], return_inverse=True)
    spelled = [block.terms.symbols[token] for token in tokens.tolist()]
    common = [int(name) if _INTEGER.fullmatch(name) else -1 - names.setdefault(name, len(names)) for name in spelled]
    codes[named] = np.array(common, np.int64)[places]
    return codes
