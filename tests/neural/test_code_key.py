import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

import neural
from neural import code_key as module
from neural.code_key import code_key

FILES = {
    "lab/__init__.py": "",
    "lab/net.py": '"""A model."""\nimport numpy\nfrom .parts import layer\n\ndef build():\n    import lab_tools\n',
    "lab/parts/__init__.py": "from ..sizes import WIDTH as layer",
    "lab/sizes.py": "WIDTH = 64",
    "lab/unused.py": "WIDTH = 64",
    "lab_tools.py": "raise SystemExit('the key must not import anything')",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "matters"),
    [
        ("lab/sizes.py", "64", "65", True),
        ("lab_tools.py", "anything", "this", True),
        ("lab/unused.py", "64", "65", False),
        ("lab/sizes.py", " = 64", "=(\n64)  # wide", False),
        ("lab/net.py", "A model", "My model", False),
    ],
)
def test_the_key_follows_imported_code_and_nothing_else(file, old, new, matters, tmp_path, monkeypatch):
    for name, source in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    before = code_key("lab.net.build")
    (tmp_path / file).write_text(FILES[file].replace(old, new))
    assert (code_key("lab.net.build") != before) == matters


def test_our_own_code_counts_when_it_is_installed(tmp_path, monkeypatch):
    copy = shutil.copytree(Path(neural.__file__).parent, tmp_path / "site-packages" / "neural")
    stem_of = module._stem_of
    monkeypatch.setattr(module, "_stem_of", lambda top: copy if top == "neural" else stem_of(top))
    before = code_key("neural.cpu_learner"), code_key("neural.linear")
    with (copy / "kernels.py").open("a") as file:
        file.write("CHANGED = True\n")
    assert code_key("neural.cpu_learner") != before[0]
    assert code_key("neural.linear") == before[1]


def test_a_librarys_version_counts(monkeypatch):
    before, version_of = code_key("neural.linear"), module._version_of
    monkeypatch.setattr(module, "_version_of", lambda top: "0.1" if top == "sklearn" else version_of(top))
    assert code_key("neural.linear") != before


def test_code_that_is_edited_during_a_run_passes_for_neither_version(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def key_of(source):
        (tmp_path / "edited.py").write_text(source)
        return code_key("edited.Net")

    old, meanwhile = key_of("WIDTH = 1"), key_of("WIDTH = 2")
    monkeypatch.setattr(module, "_edits", {})  # the next run
    assert len({old, meanwhile, key_of("WIDTH = 2")}) == 3


def test_code_without_a_file_never_matches(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    assert code_key("__main__.Net") != code_key("__main__.Net")
