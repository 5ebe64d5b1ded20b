import zipfile

import numpy as np

from symbolic import terms_from_text
from symbolic.core import storage


def test_a_failing_disk_is_named_once_for_each_folder(tmp_path, caplog):
    (tmp_path / "file").touch()
    paths = ["file/a/1.npz", "file/a/2.npz", "file/b/1.npz", "folder/1.npz"]
    assert [storage.save_to_cache(tmp_path / path, {"x": np.ones(1)}) for path in paths] == [False] * 3 + [True]
    assert len(caplog.records) == 2


def test_a_header_that_names_another_compression_counts_as_damage(tmp_path):
    path = tmp_path / "x.npz"
    storage.save_arrays(path, {"x": np.ones(10_000)})
    damaged = bytearray(path.read_bytes())
    method = damaged.rindex(b"PK\x01\x02") + 10
    for damaged[method] in (zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        path.write_bytes(damaged)
        assert storage.load_arrays(path, "x") is None


def test_a_cache_that_cannot_even_be_listed_costs_only_a_warning(tmp_path, caplog):
    unusable = tmp_path / ("x" * 300)  # too long a name fails as a forbidden folder does, and for root too
    assert str(terms_from_text(["Old dogs"], cache_dir=unusable)[0]) == "text_term(dog(old))"
    assert "Could not save" in caplog.text
