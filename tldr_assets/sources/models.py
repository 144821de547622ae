"""Finding a model's files: in a folder, in the download cache, or on Hugging Face."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from hashlib import file_digest
from pathlib import Path

import xxhash

from tldr_assets.briefing.centring import centred
from tldr_assets.briefing.embed import BatchedEncoder, Encoder, OnnxEncoder
from tldr_assets.briefing.gpu import Device
from tldr_assets.briefing.onnx_model import OnnxModel
from tldr_assets.digest import digest
from tldr_assets.errors import ModelError, TldrError
from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.sources.devices import Wanted, choose_device

_USUAL = EmbeddingSettings()
_USUAL_FLOAT_FILE = "onnx/model.onnx"


def open_encoder(settings: EmbeddingSettings, home: Path, device: Wanted = "cpu") -> Encoder:
    """The pretrained encoder that the settings name. It is loaded once, and again if its folder changes."""
    return _load_encoder(settings, home, folder_version(settings.model_name, home), choose_device(device))


@lru_cache(maxsize=4)
def _load_encoder(settings: EmbeddingSettings, home: Path, version: str, device: Device) -> Encoder:
    if settings.method != "onnx":
        from tldr_assets.sources.torch_models import load_encoder

        return centred(load_encoder(settings, home))
    weights, tokenizer = (model_file(settings.model_name, name, home) for name in (settings.file, "tokenizer.json"))
    identity = digest(_file_version(weights), _file_version(tokenizer), settings.max_tokens)
    encoder: Encoder
    if device == "cuda" and (float_weights := gpu_weights(settings, home)):
        encoder = BatchedEncoder(OnnxModel(float_weights, tokenizer, settings.max_tokens, device), identity)
    else:
        threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        encoder = OnnxEncoder(OnnxModel(weights, tokenizer, settings.max_tokens), threads=threads, identity=identity)
    return encoder if settings.model_name == _USUAL.model_name else centred(encoder)


def gpu_weights(settings: EmbeddingSettings, home: Path) -> Path | None:
    """The ONNX file that a GPU would run. It must be float, and only the usual int8 file has a measured float twin."""
    if (settings.model_name, settings.file) == (_USUAL.model_name, _USUAL.file):
        return model_file(settings.model_name, _USUAL_FLOAT_FILE, home)
    weights = model_file(settings.model_name, settings.file, home)
    return None if b"Quantize" in weights.read_bytes() else weights  # as in the operator DynamicQuantizeLinear


def model_folder(model: str, home: Path) -> Path | None:
    """None if the name is not a folder's, and so is a repository's or a package's."""
    folder = home / Path(model).expanduser()
    return folder if folder.is_dir() else None


def folder_version(model: str | None, home: Path) -> str:
    """Changes when a model in a folder does. Empty for any other model."""
    if not (folder := model and model_folder(model, home)):
        return ""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return digest(*(_file_version(folder / name) for name in names if not str(name).startswith(".")))


def _file_version(path: Path) -> str:
    status = path.stat()
    return _hash_file(path, status.st_size, status.st_ctime_ns)


@cache
def _hash_file(path: Path, size: int, changed_at: int) -> str:
    with path.open("rb") as file:
        return file_digest(file, xxhash.xxh3_64).hexdigest()


def model_file(model: str, name: str, home: Path) -> Path:
    """One of a model's files. The network is used only the first time."""
    if folder := model_folder(model, home):
        if not (folder / name).is_file():
            raise ModelError(f"The model folder {folder} has no {name}")
        return folder / name

    import huggingface_hub

    with naming_model(f"download {name} of the model {model}", "embeddings"):
        cached = huggingface_hub.try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(model, name))


@contextmanager
def naming_model(action: str, section: str, key: str = "model") -> Iterator[None]:
    """Turns whatever fetching or loading a model raises into advice."""
    try:
        yield
    except TldrError:
        raise
    except Exception as error:  # the hub's errors, its HTTP client's and the model libraries' share no base
        raise ModelError(
            f"Can't {action}: {first_line(error)}\n"
            "Check the name and your connection to huggingface.co, then run again. To work offline, copy the model's "
            f"files into a folder, keeping their paths, and give that folder as `{key}` under `{section}` in tldr.yaml."
        ) from error


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
