"""How Stanza's models are chosen, fetched and placed, with the real library and a site on loopback."""

import json
import shutil
import threading
from functools import partial

import pytest
import torch

from symbolic import InputError
from symbolic.text.parser import make_parser
from tests.symbolic.text import tiny_stanza
from tests.symbolic.text.model_site import ModelSite
from tests.symbolic.text.support import python

TEXTS = ["The good food."]


@pytest.fixture
def site(stanza_model, tmp_path, monkeypatch):
    """Stanza downloads from it, into `tmp_path / "models"`."""
    import stanza
    from stanza.resources import common

    with ModelSite() as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        site.publish_stanza(stanza_model)
        moved = {common.DEFAULT_MODEL_DIR: str(tmp_path / "models"), common.DEFAULT_RESOURCES_URL: site.address}
        for function in (common.download, common.download_resources_json, stanza.Pipeline.__init__):
            defaults = [moved.get(value, value) if isinstance(value, str) else value for value in function.__defaults__]
            monkeypatch.setattr(function, "__defaults__", tuple(defaults))  # they were bound on import
        monkeypatch.setattr(common, "DEFAULT_MODEL_DIR", str(tmp_path / "models"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield site
        site.shutdown()


@pytest.fixture
def stanza(parse):
    return partial(parse, parser="stanza")


@pytest.fixture
def copied(stanza_model, tmp_path):
    return shutil.copytree(stanza_model, tmp_path / "copied", ignore=shutil.ignore_patterns("training"))


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_each_model_is_downloaded_once(site, stanza):
    published, site.files = site.files, {}
    with pytest.raises(InputError, match=r"could not be downloaded.*parser=phrases"):
        stanza(TEXTS)
    site.files = published
    assert "food" in stanza(TEXTS)[0].symbols
    assert "food" in stanza(["The good food!"])[0].symbols
    assert sorted(site.requests) == sorted([site.listing, *published])


def test_a_language_whose_lemmatiser_is_the_identity_keeps_its_words(site, stanza, stanza_model):
    def without_lemmatiser(english):
        del english["lemma"]
        english["packages"]["default"]["lemma"] = "identity"

    site.publish_stanza(stanza_model, without_lemmatiser)
    assert "food" in stanza(TEXTS)[0].symbols
    assert "/en/lemma/tiny.pt" not in site.requests


def test_a_package_that_lacks_a_processor_is_refused_before_any_model_is_fetched(site, stanza, stanza_model):
    site.publish_stanza(stanza_model, lambda english: english["packages"]["default"].pop("depparse"))
    with pytest.raises(InputError, match="'default' has no depparse model for 'en'"):
        stanza(TEXTS)
    with pytest.raises(InputError, match=r"has no tokenize.* for 'xx'"):
        stanza(TEXTS, language="xx")
    assert site.requests == [site.listing]


def test_a_download_that_was_cut_short_is_named_and_fetched_again(site, stanza):
    for path, message in {site.listing: "resources.json is damaged", "/en/pos/tiny.pt": "tiny.pt could not be"}.items():
        site.cut_short = {path}
        with pytest.raises(InputError, match=message):
            stanza(TEXTS)
    site.cut_short = set()
    assert "food" in stanza(TEXTS)[0].symbols


@pytest.mark.parametrize("name", ["resources.json", *(f"en/{kind}/tiny.pt" for kind in tiny_stanza.PROCESSORS)])
def test_a_file_that_was_cut_short_in_a_folder_is_named(stanza, copied, name):
    cut_short(copied / name)
    with pytest.raises(InputError, match=f"{name} is damaged"):
        stanza(TEXTS, model=copied)


def test_a_folders_model_gets_its_own_word_vectors_and_not_the_default_ones(copied):
    listing = json.loads((copied / "resources.json").read_text())
    listing["en"]["packages"]["default"]["pos"] = "news"
    listing["en"]["pos"] = {
        name: {"dependencies": [{"model": "pretrain", "package": name}]} for name in ("tiny", "news")
    }
    (copied / "resources.json").write_text(json.dumps(listing))
    parser = make_parser("stanza", "en", copied)
    parser.load()
    assert parser.nlp.config["pos_pretrain_path"].endswith("tiny.pt")


def test_the_cpu_can_be_chosen_beside_a_gpu(stanza, stanza_model, parse, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    workers = [make_parser("stanza", "en", stanza_model, device).prepare() for device in ("auto", "cuda:1", "cpu")]
    assert workers == [1, 1, None]
    with pytest.raises(InputError, match="choose one of: auto, cpu, cuda"):
        stanza(TEXTS, model=stanza_model, device="gpu")
    with pytest.raises(InputError, match="runs on the CPU"):
        parse(TEXTS, device="cuda")
    parser = make_parser("stanza", "en", stanza_model, "cpu")
    parser.load()
    assert parser.nlp.device == "cpu"


ACCURATE = """
import os, pathlib, urllib.request
from symbolic import terms_from_text

def parse(number):
    return terms_from_text([f"The good food {number}."], "stanza", model="default_accurate", cache_dir="cache")

parse(0)
(snapshot,) = pathlib.Path("hub").glob("*/snapshots/*")
for number, name in enumerate(["tokenizer.json", "tokenizer_config.json", "model.safetensors"], 1):
    (snapshot / name).unlink()
    parse(number)
    assert (snapshot / name).is_file()
urllib.request.urlopen(os.environ["HF_ENDPOINT"] + "/whole")
parse(4)
"""


def test_default_accurate_fetches_its_transformer_whole_and_then_needs_no_network(site, copied, stanza_model, tmp_path):
    """The hub's address is read on import, so this takes a process of its own."""
    tiny_stanza.add_transformer(stanza_model / "training", copied, tmp_path / "bert", "tiny/bert")
    site.publish_transformer(tmp_path / "bert", "tiny/bert")
    site.publish_stanza(
        copied, lambda english: english["packages"].update(default_accurate=english["packages"]["default"])
    )
    site.files["/whole"] = b"a mark among the requests"
    (tmp_path / "accurate.py").write_text(ACCURATE)
    addresses = {"STANZA_RESOURCES_URL": site.address, "HF_ENDPOINT": site.address, "HF_HUB_OFFLINE": "0"}
    folders = {"STANZA_RESOURCES_DIR": "models", "HF_HUB_CACHE": "hub", "HF_HOME": "home"}
    with python("-m", "tests.symbolic.text.loopback", "accurate", cwd=tmp_path, **addresses, **folders) as run:
        assert run.wait() == 0
    assert site.requests[-1] == "/whole"
