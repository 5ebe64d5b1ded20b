"""The `parser` settings, and a graph's terms."""

import logging
from dataclasses import dataclass
from pathlib import Path

from harness.data.graph import Graph
from symbolic.core.errors import InputError
from symbolic.terms import TermStore

log = logging.getLogger(__name__)


@dataclass
class ParserConfig:
    name: str = "phrases"
    language: str = "en"
    model: str | None = None  # stanza, spacy: a name or a folder
    path: str | None = None  # conllu: a file, or a folder of them
    device: str = "auto"  # stanza: a GPU if there is one; or cpu, cuda, cuda:N
    workers: int | None = None  # local processes; one for each core by default
    scheduler: str | None = None  # a Dask scheduler's address, to parse on its cluster


def graph_terms(graph: Graph, parser: ParserConfig, cache_dir: Path) -> TermStore | None:
    """Return the source's own terms, else its parsed text, else None."""
    if parser.name == "conllu":
        return _conllu_terms(graph, parser, cache_dir)
    if graph.terms is not None:
        return graph.terms
    if graph.load_texts is None:
        return None
    from symbolic.text.parser import TextError

    try:
        return _parse(graph.load_texts(), parser, cache_dir)
    except TextError as error:
        raise InputError(f"the text of node {graph.ids[error.position]!r} {error.problem}") from None


def _parse(texts: list[str], parser: ParserConfig, cache_dir: Path) -> TermStore:
    from symbolic.text.parse import terms_from_text

    return terms_from_text(
        texts,
        parser.name,
        language=parser.language,
        model=parser.model,
        device=parser.device,
        cache_dir=cache_dir,
        workers=parser.workers,
        scheduler=parser.scheduler,
    )


def _conllu_terms(graph: Graph, parser: ParserConfig, cache_dir: Path) -> TermStore:
    from symbolic.text.conllu import read_documents
    from symbolic.text.parser import TextError

    documents = read_documents(_conllu_files(parser.path))
    absent = [node for node in graph.ids if node not in documents]
    if len(absent) == len(graph.ids):
        raise InputError(
            f"no '# newdoc id' in {parser.path} names a node: it has {list(documents)[:3]}, and nodes are {absent[:3]}"
        )
    if absent:
        log.warning("%d nodes have no document in %s, and so no words: %s", len(absent), parser.path, absent[:3])
    try:
        return _parse([documents[node].text if node in documents else "" for node in graph.ids], parser, cache_dir)
    except TextError as error:
        document = documents[graph.ids[error.position]]
        raise InputError(f"{document.path}, line {document.line + error.line} {error.problem}") from None


def _conllu_files(place: str | None) -> list[Path]:
    if place is None:
        raise InputError("parser=conllu needs parser.path: a CoNLL-U file, or a folder of them")
    path = Path(place).expanduser()
    files = sorted(path.glob("[!.]*.conllu*")) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no .conllu file; name one with parser.path")
    return files
