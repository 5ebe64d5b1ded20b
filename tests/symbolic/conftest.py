import pytest

from symbolic import read_facts
from tests.shared import shared_path


@pytest.fixture(scope="session")
def cora_facts():
    return read_facts(shared_path("reference", "cora.pro.gz"))


@pytest.fixture(scope="session")
def reference():
    def rows(name):
        header, *lines = shared_path("reference", name).read_text(encoding="utf-8").splitlines()
        return [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]

    return rows
