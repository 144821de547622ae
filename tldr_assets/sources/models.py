"""Finding a model's files: in a folder, in the download cache, or on Hugging Face."""

import os
from functools import cache
from pathlib import Path

from tldr_assets.briefing.embed import Encoder, OnnxEncoder
from tldr_assets.errors import ModelError
from tldr_assets.settings.embeddings import EmbeddingSettings


@cache
def open_encoder(settings: EmbeddingSettings, home: Path) -> Encoder:
    return OnnxEncoder(
        model_file(settings.model, settings.file, home),
        model_file(settings.model, "tokenizer.json", home),
        max_tokens=settings.max_tokens,
        threads=len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
    )


def model_file(model: str, name: str, home: Path) -> Path:
    """One of a model's files. The network is used only the first time."""
    folder = home / Path(model).expanduser()
    if folder.is_dir():
        if not (folder / name).is_file():
            raise ModelError(f"The model folder {folder} has no {name}")
        return folder / name

    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(model, name))
    except Exception as error:  # the hub's errors and its HTTP client's share no base
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"Can't download {name} of the model {model}: {cause}\n"
            "Check the name and your connection to huggingface.co, then run again. To work offline, copy the model's "
            "files into a folder, keeping their paths, and give that folder as `model` under `embeddings` in tldr.yaml."
        ) from error
