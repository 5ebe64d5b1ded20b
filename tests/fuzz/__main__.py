"""Fuzz the term and fact readers: `python -m tests.fuzz -max_total_time=60`. Needs `pip install atheris`.

The kernels run as plain Python here, so the fuzzer sees their branches and any index out of bounds raises.
"""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np

os.environ["NUMBA_DISABLE_JIT"] = "1"
os.environ["NUMBA_NUM_THREADS"] = "1"
with atheris.instrument_imports(include=["symbolic"]):
    from symbolic import InputError, parse_term, read_facts, write_facts

SEEDS = [
    rb"""f(a,'b\x41\''c',[1,-2.5e-3|t],"d") % note""",
    b":- dynamic at/5.\nat(0,tr,1,f(a,'b c'),[x, 7]).\n/* c */ at(x,none,none,\n[a],[0]).\n",
]


def check(data, folder):
    with contextlib.suppress(InputError):
        term = parse_term(data.decode(errors="surrogateescape"))
        assert parse_term(str(term)) == term
    (folder / "given.pro").write_bytes(data)
    try:
        facts = read_facts(folder / "given.pro")
    except InputError:
        return
    write_facts(folder / "written.pro", facts)
    again = read_facts(folder / "written.pro")
    assert (again.ids, again.terms, again.edge_index.tolist()) == (facts.ids, facts.terms, facts.edge_index.tolist())


with tempfile.TemporaryDirectory() as scratch:
    corpus = Path(scratch) / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(SEEDS):
        (corpus / str(number)).write_bytes(seed)
    np.seterr(over="ignore")  # hashes wrap on purpose
    atheris.Setup([*sys.argv, "-max_len=200", str(corpus)], lambda data: check(data, Path(scratch)))
    atheris.Fuzz()
