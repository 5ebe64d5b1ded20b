"""From texts to terms, parsing only what the cache lacks."""

from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path

from symbolic.core.errors import require_at_least
from symbolic.core.progress import progress_bar
from symbolic.core.storage import default_cache_dir
from symbolic.core.validation import in_order
from symbolic.terms import TermStore
from symbolic.text.cache import TermCache, text_key
from symbolic.text.parser import TextError, identity_of, make_parser


def terms_from_text(
    texts: Iterable[str],
    parser: str = "phrases",
    *,
    language: str = "en",
    model: str | Path | None = None,
    device: str = "auto",
    cache_dir: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
) -> TermStore:
    """Return a term for each text. A blank line ends a sentence, so put one between a title and its abstract.

    Args:
        parser: `phrases`, which needs no model, `stanza`, `spacy`, or `conllu` for texts in that format.
        language: an ISO 639 code.
        model: a Stanza package or a spaCy pipeline, by name or as a folder.
        device: where Stanza runs: `cpu`, `cuda` or `cuda:N`. By default a GPU if there is one.
        cache_dir: where finished shards are kept, so that a parse resumes. The user's cache folder by default.
        workers: local processes. By default one for each core, or one in all on a GPU or for little work.
        scheduler: the address of a Dask scheduler, to parse on its cluster instead.
        executor: any other place to run the shards. It is left open.
    """
    settings = make_parser(parser, language, model, device)
    if workers is not None:
        require_at_least(1, workers=workers)
    texts = _checked(texts, settings.max_characters)
    keys = list(map(text_key, texts))
    cache = TermCache(Path(cache_dir or default_cache_dir()).expanduser(), parser, identity_of(settings))
    if cache.read(keys):
        from symbolic.text.workers import parse_shards  # brings in Numba, which cached terms don't need

        with cache.turn(keys):
            shards = _shards(texts, keys, cache.read(keys), settings.shard_characters)
            with (
                progress_bar(f"Parsing with {parser}", sum(map(len, shards)), "text") as bar,
                closing(parse_shards(settings, shards, workers, scheduler, executor)) as finished,
            ):
                for shard, terms in finished:
                    cache.add([keys[position] for position in shard], terms)
                    bar.update(len(shard))
    cache.pack()
    return cache.terms(keys)


def _checked(texts: Iterable[str], max_characters: int) -> list[str]:
    texts = list(in_order(texts, "texts"))
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise TextError(position, f"is a {type(text).__name__}, not a string; use '' where there is no text")
        if len(text) > max_characters:
            raise TextError(position, f"has {len(text):,} characters; the limit is {max_characters:,}")
    return texts


def _shards(texts: list[str], keys: list[bytes], missing: set[bytes], characters: int) -> list[dict[int, str]]:
    """Group the first copy of each missing text."""
    shards: list[dict[int, str]] = []
    room = 0
    for position, key in enumerate(keys):
        if key not in missing:
            continue
        missing.remove(key)
        if room <= 0:
            shards.append({})
            room = characters
        shards[-1][position] = texts[position]
        room -= len(texts[position]) + 1
    return shards
