import json
import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from symbolic import InputError, terms_from_text
from symbolic.core.storage import fingerprint
from symbolic.text.phrases import PhraseParser
from symbolic.text.spacy_parser import SpacyParser
from tests.symbolic.text.support import Recorder, cache_files, cached_count, cora_texts, python, wait_until

TEXTS = [f"Graph model{number % 7} of topic{number}." for number in range(200)]

# As users write them: without a `__main__` guard.
SCRIPT = """
import json, sys
from symbolic import terms_from_text
from symbolic.text.parser import make_parser

parser, workers, first = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
language = sys.argv[4] if sys.argv[4:] else "en"
type(make_parser(parser, "en", None)).shard_characters = 300
open("starts", "a").write("x")
texts = json.load(open("texts.json"))[first:]
terms = terms_from_text(texts, parser, language=language, cache_dir="cache", workers=workers)
assert "torch" not in sys.modules
json.dump(list(map(str, terms)), open(f"from{first}.json", "w"))
"""


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(PhraseParser, "shard_characters", 300)


@pytest.fixture
def expected(tmp_path):
    return terms_from_text(TEXTS, cache_dir=tmp_path / "other", workers=1)


def script(folder, texts):
    (folder / "texts.json").write_text(json.dumps(texts))
    (folder / "script.py").write_text(SCRIPT)
    return "script.py"


def test_only_new_texts_are_parsed_and_each_only_once(parse, small_shards, expected):
    parse(TEXTS[:198], workers=1)
    with Recorder() as recorder:
        terms = parse(TEXTS[::-1] + TEXTS, executor=recorder)
    assert recorder.texts == [TEXTS[199], TEXTS[198]]
    assert terms == [*expected[::-1], *expected]


def test_the_store_is_the_same_whatever_the_cache_held(parse, small_shards, expected):
    parse(["Zebras and aardvarks", *TEXTS[::-3]])
    assert fingerprint(*parse(TEXTS).to_arrays().values()) == fingerprint(*expected.to_arrays().values())


def test_another_version_of_the_model_parses_again(parse, monkeypatch):
    parse(TEXTS)
    monkeypatch.setattr(PhraseParser, "versions", lambda self: ["newer"])
    with Recorder() as recorder:
        parse(TEXTS, executor=recorder)
    assert recorder.texts == TEXTS


def test_many_shards_are_packed_into_one_file_that_keeps_other_texts(parse, small_shards, tmp_path):
    parse(["Zebras"])
    parse(TEXTS, workers=1)
    assert len(cache_files(tmp_path)) == 1
    with Recorder() as recorder:
        parse(["Zebras", *TEXTS], executor=recorder)
    assert not recorder.texts


def test_no_damage_to_a_cache_file_changes_a_term(parse, tmp_path):
    expected = parse(TEXTS[:3])
    (path,) = cache_files(tmp_path)
    whole = path.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :] for at in range(0, len(whole), 7)]
    for damaged in [b"", whole[: len(whole) // 2], bytes(len(whole)), *flipped]:
        path.write_bytes(damaged)
        assert parse(TEXTS[:3]) == expected


def test_a_full_disk_costs_only_the_caching(parse, expected, tmp_path, caplog):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, limits[1]))
    try:
        terms = parse(TEXTS)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert terms == expected
    assert "can't be kept" in caplog.text
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.suffix in (".npz", ".partial")]


def test_eight_runs_share_a_new_cache(tmp_path):
    """Their texts overlap but differ, so none waits for another. German's stop words are the quicker to import."""
    expected = terms_from_text(TEXTS, language="de", cache_dir=tmp_path / "other", workers=1)
    name = script(tmp_path, TEXTS)
    with ExitStack() as stack:
        runs = [stack.enter_context(python(name, "phrases", 1, run, "de", cwd=tmp_path)) for run in range(8)]
        assert [run.wait() for run in runs] == [0] * 8
    for run in range(8):
        assert json.loads((tmp_path / f"from{run}.json").read_text()) == list(map(str, expected[run:]))
    with Recorder() as recorder:
        assert terms_from_text(TEXTS, language="de", cache_dir=tmp_path / "cache", executor=recorder) == expected
    assert not recorder.texts


def test_runs_over_the_same_texts_parse_them_once(parse, small_shards, expected):
    with Recorder() as recorder, ThreadPoolExecutor(4) as runs:
        results = list(runs.map(lambda _: parse(TEXTS, executor=recorder), range(4)))
    assert results == [expected] * 4
    assert recorder.texts == TEXTS


def test_a_cache_that_cannot_be_made_costs_only_the_caching(expected, tmp_path):
    (tmp_path / "file").touch()
    assert terms_from_text(TEXTS, cache_dir=tmp_path / "file" / "cache") == expected


def test_workers_do_not_run_the_users_script_again(expected, tmp_path):
    with python(script(tmp_path, TEXTS), "phrases", 2, 0, cwd=tmp_path) as run:
        assert run.wait() == 0
    assert (tmp_path / "starts").read_text() == "x"
    assert json.loads((tmp_path / "from0.json").read_text()) == list(map(str, expected))


def test_a_killed_parse_keeps_its_finished_shards_and_leaves_no_worker(parse, spacy_model, tmp_path, monkeypatch):
    texts = cora_texts()[:60]
    with python(script(tmp_path, texts), "spacy", 2, 0, cwd=tmp_path) as run:
        wait_until(lambda: len(cache_files(tmp_path)) >= 30 or run.poll() is not None)
        children = psutil.Process(run.pid).children()
        run.kill()
        run.wait()
        assert len(children) >= 2
        wait_until(lambda: all(map(has_ended, children)), seconds=60)
    saved = cached_count(tmp_path)
    assert 30 <= saved < len(texts)
    monkeypatch.setattr(SpacyParser, "shard_characters", 20_000)
    with Recorder() as recorder:
        resumed = parse(texts, "spacy", executor=recorder)
        assert len(recorder.texts) == len(texts) - saved
        assert resumed == terms_from_text(texts, "spacy", cache_dir=tmp_path / "other", executor=recorder)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_fault_in_a_worker_names_the_text(parse, small_shards, caplog):
    text = " ".join(map(str, range(10, 50_011)))
    with pytest.raises(InputError, match="text 20 has 50,001 different"):
        parse([*TEXTS[:20], text, *cora_texts()], workers=2)
    assert not caplog.text


def test_any_iterable_of_texts_will_do(parse, expected):
    assert parse(iter(TEXTS)) == expected
    assert len(parse([])) == 0


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        ("one text", {}, "not a single one"),
        (["fine", None], {}, "text 1 is a NoneType"),
        (["x" * 1_000_001], {}, "text 0 has 1,000,001 characters; the limit is 1,000,000"),
        (["fine"], {"parser": "stanze"}, "phrases, stanza, spacy, conllu"),
        (["fine"], {"workers": 0}, "workers must be at least 1"),
        (["fine"], {"model": "large"}, "only stanza and spacy take a model"),
        (["fine"], {"parser": "spacy", "model": "en_absent_sm"}, "python -m spacy download en_absent_sm"),
        (["fine"], {"parser": "stanza", "model": "no/such/folder"}, "no resources.json"),
    ],
)
def test_mistakes_name_their_cause(parse, texts, settings, message):
    with pytest.raises(InputError, match=message):
        parse(texts, **settings)
