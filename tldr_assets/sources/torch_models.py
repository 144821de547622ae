"""The models of the `transformers` extra, each behind a plain function. No model's own code is ever run."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import xxhash

from tldr_assets.briefing.embed import Encoder, OneByOneEncoder, Vectors
from tldr_assets.briefing.names.tagged import Span, Tagger, windows
from tldr_assets.briefing.onnx_model import CHARACTERS_PER_TOKEN
from tldr_assets.briefing.rerank import Judge
from tldr_assets.digest import digest
from tldr_assets.errors import ModelError
from tldr_assets.extras import extra
from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.sources.models import model_folder, naming_model

_JUDGED_TOKENS = 256
_TAGGED_TOKENS, _TAGGED_OVERLAP = 512, 64
_SUMMARY_TOKENS = 160


def load_encoder(settings: EmbeddingSettings, home: Path) -> Encoder:
    def load(name: str, **options: Any) -> Any:
        from sentence_transformers import SentenceTransformer

        if settings.method == "sentence-transformers":
            return SentenceTransformer(name, device="cpu", **options)
        from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

        body = Transformer(name, model_kwargs=options, processor_kwargs=options, config_kwargs=options)
        return SentenceTransformer(modules=[body, Pooling(body.get_embedding_dimension(), "mean")], device="cpu")

    model = _load(load, settings.model_name, home, "embeddings").float()
    model.max_seq_length = min(settings.max_tokens, model.max_seq_length or settings.max_tokens)

    def embed(text: str) -> Vectors:
        vector: Vectors = model.encode(text[: settings.max_tokens * CHARACTERS_PER_TOKEN], show_progress_bar=False)
        return vector

    # A repository's name may come to stand for other weights.
    weights = (xxhash.xxh3_64_hexdigest(tensor.cpu().contiguous().numpy()) for tensor in model.state_dict().values())
    return OneByOneEncoder(embed, digest(settings.method, settings.model_name, model.max_seq_length, *weights))


@lru_cache(maxsize=1)  # it is asked for day by day
def load_judge(name: str, home: Path) -> Judge:
    """A cross-encoder, given one pair per call so that a score doesn't depend on its batch."""

    def load(name: str, **options: Any) -> Any:
        from sentence_transformers import CrossEncoder
        from torch.nn import Identity

        _require_training(name, options, "rerank", "ForSequenceClassification", "ForCausalLM")
        return CrossEncoder(name, device="cpu", max_length=_JUDGED_TOKENS, activation_fn=Identity(), **options)

    model = _load(load, name, home, "matching", "reranker")
    if model.num_labels != 1:
        raise ModelError(f"The model {name} is not a reranker: it gives {model.num_labels} scores for a pair, not one")
    most = _JUDGED_TOKENS * CHARACTERS_PER_TOKEN
    return lambda request, text: float(model.predict([(request, text[:most])], show_progress_bar=False)[0])


def load_tagger(name: str, home: Path) -> Tagger:
    def load(name: str, **options: Any) -> Any:
        from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

        _require_training(name, options, "find names", "ForTokenClassification")
        model = AutoModelForTokenClassification.from_pretrained(name, **options)
        tokenizer = AutoTokenizer.from_pretrained(name, **options)
        tokenizer.model_max_length = min(tokenizer.model_max_length, _TAGGED_TOKENS)
        return pipeline(
            "ner", model, tokenizer=tokenizer, aggregation_strategy="first", stride=_TAGGED_OVERLAP, device="cpu"
        )

    classify = _load(load, name, home, "names")

    def tag(text: str) -> Iterator[Span]:
        for window in windows(text):
            yield from (Span(window[name["start"] : name["end"]], name["entity_group"]) for name in classify(window))

    return tag


def load_writer(name: str, home: Path) -> Callable[[str], str]:
    """A chat model or an encoder-decoder, decoding greedily so that a prompt always gets the same reply."""

    def load(name: str, **options: Any) -> Any:
        from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

        config = AutoConfig.from_pretrained(name, **options)
        kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        model = kind.from_pretrained(name, dtype="float32", **options)
        return AutoTokenizer.from_pretrained(name, **options), model

    tokenizer, model = _load(load, name, home, "writing")

    def write(prompt: str) -> str:
        if tokenizer.chat_template:
            chat = [{"role": "user", "content": prompt}]
            given = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        else:
            given = tokenizer(prompt, truncation=True, return_tensors="pt")
        tokens = model.generate(**given, max_new_tokens=_SUMMARY_TOKENS, do_sample=False)[0]
        reply = tokens if model.config.is_encoder_decoder else tokens[given["input_ids"].shape[1] :]
        return str(tokenizer.decode(reply, skip_special_tokens=True))

    return write


def _require_training(name: str, options: dict[str, Any], task: str, *heads: str) -> None:
    """The libraries would give any other model a last layer of random weights."""
    from transformers import AutoConfig

    if not any(kind.endswith(heads) for kind in AutoConfig.from_pretrained(name, **options).architectures or heads):
        raise ModelError(f"The model {name} was not trained to {task}")


def _load(load: Callable[..., Any], name: str, home: Path, section: str, key: str = "model") -> Any:
    """The network is used only the first time."""
    with extra("transformers", f"The model {name}"):
        import sentence_transformers  # noqa: F401
        from transformers.utils import logging

    # Their bars and tables of unused weights would break up the command's own output.
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    place = str(model_folder(name, home) or name)
    with naming_model(f"load the model {name}", section, key):
        with suppress(OSError):
            return load(place, local_files_only=True)
        return load(place)
