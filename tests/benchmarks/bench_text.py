"""From text to terms: phrases, the cache, and what our steps add to spaCy and Stanza."""

import resource
import sys
import tempfile
from pathlib import Path

import bm25s
import numpy as np
import Stemmer

from harness.data.sources.files import read_files
from symbolic import terms_from_text
from symbolic.core.kernels import thread_count
from symbolic.text.parser import make_parser
from tests.benchmarks.measure import WORK, Row, best_time, run_process, show
from tests.shared import SHARED

ARXIV_NODES = 169_343
TINY_STANZA = WORK / "tiny-stanza"
ONE_TEXT = """
import sys, tempfile
from symbolic import terms_from_text
with tempfile.TemporaryDirectory() as cache:
    terms_from_text(["the people like good food and " * 8_334], sys.argv[1], model=sys.argv[2], cache_dir=cache)
"""
FROM_CACHE = """
import sys, time
texts = open(sys.argv[1], encoding="utf-8").read().split("\\n")
start = time.perf_counter()
from symbolic import terms_from_text
terms_from_text(texts, cache_dir=sys.argv[2])
print(time.perf_counter() - start)
"""


def texts_of(graph):
    return read_files(SHARED / "data" / graph).load_texts()


def afresh(texts, *args, **settings):
    with tempfile.TemporaryDirectory() as cache:
        return terms_from_text(texts, *args, cache_dir=cache, **settings)


def abstracts(count):
    """Distinct abstracts: halves of two real ones, and a rare word, as a large collection has many of those."""
    real = [text.split() for text in texts_of("cora") + texts_of("ieee-vis")]
    pairs = np.random.default_rng(0).integers(len(real), size=(count, 2)).tolist()
    return [" ".join([*real[a][:95], *real[b][-95:], f"name{node}"]) for node, (a, b) in enumerate(pairs)]


def phrase_rows():
    debian = texts_of("debian")
    afresh(debian[:10])
    seconds = best_time(lambda: afresh(debian))
    peer = best_time(
        lambda: bm25s.tokenize(debian, stopwords="en_plus", stemmer=Stemmer.Stemmer("en"), show_progress=False)
    )
    yield Row("phrases on debian", seconds, None, "bm25s, stems only", peer, "under 5 s", seconds < 5)

    texts = abstracts(ARXIV_NODES * 101 // 100)
    with tempfile.TemporaryDirectory() as cache:
        cpu = cpu_seconds()
        first = best_time(lambda: terms_from_text(texts[:ARXIV_NODES], cache_dir=cache), 1)
        cpu = cpu_seconds() - cpu
        words = sum(len(text.split()) for text in texts[:ARXIV_NODES])
        yield Row(f"phrases on {ARXIV_NODES:,} abstracts, {words / cpu:,.0f} words a CPU second", first)
        file = Path(cache, "texts")
        file.write_text("\n".join(texts[:ARXIV_NODES]), "utf-8")
        seconds = min(float(run_process(sys.executable, "-c", FROM_CACHE, file, cache)[2]) for _ in range(3))
        yield Row("their terms from the cache, imports included", seconds, target="under 1 s", met=seconds < 1)
        yield Row("the same with 1% more abstracts", best_time(lambda: terms_from_text(texts, cache_dir=cache), 1))


def cpu_time(work):
    start = cpu_seconds()
    work()
    return cpu_seconds() - start


def overhead_row(name, texts, model, alone):
    """Set the whole path, less the loading of the model, against the parser alone, in turns and in CPU seconds."""
    parser = make_parser(name, "en", model)
    steps = [parser.load, lambda: alone(parser.nlp, texts), lambda: afresh(texts, name, model=model, workers=1)]
    loading, bare, whole = np.min([list(map(cpu_time, steps)) for _ in range(3)], axis=0)
    ours = whole - loading
    words = sum(len(text.split()) for text in texts)
    work = f"{name} to cached terms on one core, {words / ours:,.0f} words a second"
    return Row(work, ours, None, f"{name} alone", bare, "at most 10% more", ours <= 1.1 * bare)


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def spacy_rows():
    cora = texts_of("cora")
    yield overhead_row("spacy", cora[:200], None, lambda nlp, texts: list(nlp.pipe(texts, batch_size=16)))
    old = len(cora) * 100 // 101
    with tempfile.TemporaryDirectory() as cache:

        def timed(texts):
            return best_time(lambda: terms_from_text(texts, "spacy", cache_dir=cache), 1)

        cpu = cpu_seconds()
        first = timed(cora[:old])
        cpu = cpu_seconds() - cpu
        busy = cpu / first / thread_count()
        yield Row(f"spacy on cora, cores {busy:.0%} busy", first, target="every core busy", met=busy > 0.85)
        fixed, more = timed([*cora[:old], "One more."]), timed(cora)
        share = (more - fixed) / cpu
        work = f"1% more nodes: {fixed:.1f} s to load the model, and {share:.1%} of the first run's CPU time"
        yield Row(work, more, target="about 1%", met=share < 0.02)


def long_text_row(name, model):
    seconds, peak_gb, _ = run_process(sys.executable, "-c", ONE_TEXT, name, model)
    return Row(f"{name} ({Path(model).name}) on 50,000 words without a full stop", seconds, peak_gb)


def stanza_row():
    """The tests' tiny pipeline is far quicker than the real models, so our share is overstated."""
    import torch

    torch.set_num_threads(1)
    return overhead_row("stanza", texts_of("cora")[:40], TINY_STANZA, lambda nlp, texts: nlp.bulk_process(texts))


def rows():
    if not (TINY_STANZA / "resources.json").exists():
        treebank = SHARED / "data" / "ud" / "en_ewt-ud-dev.conllu.gz"
        run_process(sys.executable, "-m", "tests.symbolic.text.tiny_stanza", treebank, TINY_STANZA)
    yield long_text_row("spacy", "en_core_web_sm")
    yield long_text_row("stanza", TINY_STANZA)
    yield from phrase_rows()
    yield from spacy_rows()
    yield stanza_row()


if __name__ == "__main__":
    show(rows())
