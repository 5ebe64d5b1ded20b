from functools import partial
from importlib.util import find_spec

import pytest

from symbolic import terms_from_text
from tests.shared import require, shared_path
from tests.symbolic.text import tiny_stanza
from tests.symbolic.text.loopback import refuse_other_hosts


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    refused = refuse_other_hosts(monkeypatch.setattr)
    yield
    assert not refused


@pytest.fixture
def parse(tmp_path):
    return partial(terms_from_text, cache_dir=tmp_path / "cache")


@pytest.fixture(scope="session")
def treebank():
    return shared_path("data", "ud", "en_ewt-ud-dev.conllu.gz")


@pytest.fixture(scope="session")
def stanza_model(treebank, tmp_path_factory):
    return tiny_stanza.train(treebank, tmp_path_factory.mktemp("stanza"))


@pytest.fixture(scope="session")
def spacy_model():
    require(find_spec("en_core_web_sm"), "spaCy's en_core_web_sm: run .ci/install-spacy-model")
    return "en_core_web_sm"
