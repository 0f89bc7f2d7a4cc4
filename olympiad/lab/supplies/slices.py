"""What gives a worker its slices: a mock driver, NVIDIA's nvidia-ctk, and a device plugin."""

from importlib.resources import files
from pathlib import Path

from olympiad.deploy.downloads import conda
from olympiad.lab.commands import run
from olympiad.lab.supplies import golang, pins

_MODULE = "slices"
_DRIVER = Path(str(files(__package__) / "driver"))
_VERSION = "595.0.0"
_LIBRARIES = {"libnvidia-ml": "nvml.c", "libcuda": "cuda.c"}


def recipe() -> object:
    return golang.recipe(_MODULE), golang.recipe(_DRIVER), pins.GCC


def build(folder: Path, go: Path, scratch: Path) -> None:
    """Fill `folder` with the two programs, and with `driver`, laid out as the GPU Operator's
    driver container leaves it in /run/nvidia/driver.
    """
    conda.install(pins.GCC, scratch / "gcc", scratch / "gcc-packages")
    gcc = scratch / "gcc/bin/x86_64-conda-linux-gnu-gcc"
    toolkit = "github.com/NVIDIA/nvidia-container-toolkit/cmd/nvidia-ctk"
    golang.build(_MODULE, toolkit, folder / "nvidia-ctk", go, scratch, c_compiler=gcc)
    golang.build(_MODULE, ".", folder / "device-plugin", go, scratch)
    go_nvml = golang.source_of(_MODULE, "github.com/NVIDIA/go-nvml", go, scratch)
    _driver(folder, gcc, go_nvml / "pkg/nvml")


def libraries(slices: Path) -> Path:
    return slices / "driver/usr/lib/x86_64-linux-gnu"


def _driver(folder: Path, gcc: Path, headers: Path) -> None:
    lib, programs = libraries(folder), folder / "driver/usr/bin"
    lib.mkdir(parents=True)
    programs.mkdir()
    compile_ = (gcc, "-O2", "-Wall", "-Werror", "-I", headers, f'-DDRIVER_VERSION="{_VERSION}"')
    for name, source in _LIBRARIES.items():
        soname, file = f"{name}.so.1", f"{name}.so.{_VERSION}"
        shared = ("-shared", "-fPIC", f"-Wl,-soname,{soname}")
        run(*compile_, *shared, "-o", lib / file, source, "cards.c", cwd=_DRIVER)
        (lib / soname).symlink_to(file)
    nvml = lib / "libnvidia-ml.so.1"
    run(*compile_, "-o", programs / "nvidia-smi", "nvidia-smi.c", nvml, cwd=_DRIVER)
