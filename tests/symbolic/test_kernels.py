import subprocess
import sys

KERNEL = "from symbolic.kernels import kernel\n{imports}\n@kernel\ndef {name}():\n    return {value}\n"


def test_compiled_code_is_reused_until_an_imported_kernel_changes(tmp_path):
    def run(inner):
        (tmp_path / "callee.py").write_text(KERNEL.format(imports="", name="inner", value=inner))
        script = "from caller import outer; print(outer(), len(outer.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True).split()

    (tmp_path / "caller.py").write_text(
        KERNEL.format(imports="from callee import inner", name="outer", value="inner()")
    )
    assert [run(1), run(1), run(22)] == [["1", "0"], ["1", "1"], ["22", "0"]]
