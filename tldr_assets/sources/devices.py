"""From the `device` setting to the device that this machine has."""

from functools import cache
from importlib.util import find_spec
from typing import Literal

from tldr_assets.briefing.gpu import Device
from tldr_assets.errors import MissingExtraError, SettingsError

Wanted = Literal["auto", "cpu", "cuda"]

# Each pair installs the same files, and an extra has no way to take a dependency away.
_GPU_BUILDS = {"faiss-cpu": "faiss-gpu", "onnxruntime": "onnxruntime-gpu"}
_SET_UP = f"""In a checkout on x86-64 Linux, run
  uv sync --extra gpu --reinstall {" ".join(f"--no-install-package {name}" for name in _GPU_BUILDS)}
and from then on `uv run --no-sync`. Or run
  pip install ".[gpu]"
  pip uninstall -y {" ".join(_GPU_BUILDS)}
  pip install --force-reinstall --no-deps {" ".join(_GPU_BUILDS.values())}"""


@cache
def choose_device(wanted: Wanted) -> Device:
    """Without the `gpu` extra, this imports nothing."""
    if wanted == "cpu":
        return "cpu"
    if not has_gpu_extra():
        if wanted == "cuda":
            raise MissingExtraError(f"`device: cuda` needs the `gpu` extra. {_SET_UP}")
        return "cpu"
    if doubled := [f"{cpu} and {gpu}" for cpu, gpu in _GPU_BUILDS.items() if _is_installed(cpu)]:
        raise MissingExtraError(f"These have overwritten each other's files: {'; '.join(doubled)}. {_SET_UP}")
    if _count_gpus():
        return "cuda"
    if wanted == "cuda":
        raise SettingsError(
            "`device` is `cuda`, but CUDA finds no GPU. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES, "
            "or set `device: auto`."
        )
    return "cpu"


def has_gpu_extra() -> bool:
    return find_spec("cuml") is not None and all(map(_is_installed, _GPU_BUILDS.values()))


def _is_installed(name: str) -> bool:
    from importlib.metadata import distributions

    return any(True for _ in distributions(name=name))


def _count_gpus() -> int:
    try:
        import faiss

        return int(faiss.get_num_gpus())
    except (ImportError, AttributeError, RuntimeError) as error:  # removing faiss-cpu takes the shared files with it
        raise MissingExtraError(f"faiss-gpu can't be loaded ({error}). {_SET_UP}") from None
