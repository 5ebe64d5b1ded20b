"""Compiled code on disk. A module that is imported afresh has new kernels, which know only what the disk holds."""

import errno
import os
import sys
from importlib import import_module, invalidate_caches

import numba
import pytest

CALLER = """
from callee import imported
from symbolic.core.kernels import kernel

@kernel
def outer(x):
    return x + {value}
"""
KERNEL = """
from symbolic.core.kernels import kernel

@kernel
def imported():
    return NUMBER
"""
INTRINSIC = """
from numba import extending, int64

@extending.intrinsic
def imported(typing_context):
    return int64(), lambda context, *_: context.get_constant(int64, NUMBER)
"""
FIELDS = """
from collections import namedtuple

imported = namedtuple("imported", ["one", "two"] if NUMBER == 1 else ["two", "one"])
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def forget():
        for name in ("caller", "callee"):
            sys.modules.pop(name, None)

    def load(value="imported", callee="imported = 1"):
        (tmp_path / "caller.py").write_text(CALLER.format(value=value))
        (tmp_path / "callee.py").write_text(callee)
        forget()
        invalidate_caches()
        return import_module("caller").outer

    yield load
    forget()


def fill_the_disk(patch, suffix):
    replace = os.replace

    def replace_or_fail(scratch, path):
        if str(path).endswith(suffix):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(scratch, path)

    patch.setattr(os, "replace", replace_or_fail)


@pytest.mark.parametrize(
    ("value", "callee"),
    [
        ("imported()", KERNEL),
        ("imported()", INTRINSIC),
        ("imported(1, 2).one", FIELDS),
        ("imported", "imported = NUMBER"),
        ("imported", "imported = NUMBER.0"),
        ("imported[0]", "imported = (NUMBER, 0)"),
        ("imported[0]", "import numpy; imported = numpy.array([NUMBER])"),
    ],
    ids=["kernel", "intrinsic", "fields", "int", "float", "tuple", "array"],
)
def test_compiled_code_is_reused_until_something_imported_changes(load, value, callee):
    for number, hits in [(1, 0), (1, 1), (2, 0)]:
        outer = load(value, callee.replace("NUMBER", str(number)))
        assert (outer(0), len(outer.stats.cache_hits)) == (number, hits)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_is_compiled_again_and_mended(load, tmp_path, suffix):
    load()(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    whole = path.read_bytes()
    middle = len(whole) // 2
    one_bit_flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for damaged in [b"", whole[:middle], whole[:-1], bytes(len(whole)), b"garbage", one_bit_flipped]:
        path.write_bytes(damaged)
        for hits in (0, 1):
            outer = load()
            assert (outer(1), len(outer.stats.cache_hits)) == (2, hits)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_full_disk_costs_one_warning_and_leaves_no_stale_code(load, monkeypatch, caplog, suffix):
    assert load("imported")(1) == 2
    with monkeypatch.context() as patch:
        fill_the_disk(patch, suffix)
        outer = load("10 * imported")
        assert (outer(1), outer(0.5)) == (11, 10.5)
    assert caplog.text.count("No space left") == 1
    assert load("10 * imported")(1) == 11


def test_kernels_run_where_no_folder_can_be_written(load, tmp_path, monkeypatch, caplog):
    (tmp_path / "__pycache__").touch()  # a file in the way stops root too
    for variable in ("XDG_CACHE_HOME", "HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "__pycache__"))
    assert load("imported()", KERNEL.replace("NUMBER", "1"))(1) == 2
    assert caplog.text.count("NUMBA_CACHE_DIR") == 1
