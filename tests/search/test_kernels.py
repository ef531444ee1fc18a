"""Every kernel against plain arithmetic, those of other processors under emulation."""

import platform
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = [
    ROOT / "tests/kernels/check.c",
    ROOT / "src/encoder/matrix.c",
    *sorted(ROOT.glob("src/encoder/kernel*.c")),
]


def build(tmp_path, compiler, *flags):
    program = tmp_path / "check"
    options = ["-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Wconversion", "-Werror", *flags]
    subprocess.run(
        [compiler, *options, f"-I{ROOT}/src", *SOURCES, "-o", program, "-lm"], check=True
    )
    return program


def digests(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return dict(line.split() for line in result.stdout.splitlines())


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return build(tmp_path_factory.mktemp("native"), "cc", "-O2")


def test_this_processors_kernels_are_right_and_agree(native):
    found = digests(native)
    assert found.pop("float")
    assert len(set(found.values())) <= 1


def test_vnni_gives_the_same_bits_as_avx2(native, tmp_path):
    found = digests(native)
    if "avx2" in found and "avx512-vnni" not in found:
        if not Path("/usr/include/simde/x86/avx512/dpbusd.h").exists():
            pytest.skip("SIMDe is not installed")
        emulation = ["-include", ROOT / "tests/kernels/vnni_emulation.h"]
        program = build(tmp_path, "cc", "-O0", "-w", "-Wno-psabi", "-mavx2", "-mfma", *emulation)
        found = digests(program, "avx512-vnni")
    if "avx2" not in found:
        pytest.skip("this processor has no AVX2")
    assert found["avx512-vnni"] == found["avx2"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="not an x86 build")
def test_a_processor_without_avx2_gets_the_float_kernel(native):
    need("qemu-x86_64")
    assert list(digests("qemu-x86_64", "-cpu", "Nehalem", native)) == ["float"]


def test_neon_with_and_without_dot_products(tmp_path):
    need("aarch64-linux-gnu-gcc", "qemu-aarch64")
    program = build(tmp_path, "aarch64-linux-gnu-gcc", "-O2", "-static")
    newer = digests("qemu-aarch64", "-cpu", "max", program)
    assert list(newer) == ["neon-dot", "neon", "float"]
    assert newer["neon-dot"] == newer["neon"]
    assert list(digests("qemu-aarch64", "-cpu", "cortex-a53", program)) == ["neon", "float"]
