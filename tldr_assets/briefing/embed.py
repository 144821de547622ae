"""Text to vectors: what an encoder is, the default one, and the `embeddings` table."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.briefing.onnx_model import OnnxModel
from tldr_assets.digest import digest

Vectors = NDArray[np.float32]

_TEXTS_TOKENIZED = 8192
_TOKENS_PER_BATCH = 16_384

_STARTED = ContextVar[dict[object, dict[str, Future[Vectors]]]]("started")


class Encoder(Protocol):
    @property
    def identity(self) -> str:
        """Differs whenever the vectors could not be compared. It is the same on either device."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text, each the same whatever it is encoded with; on a GPU, but for rounding."""


class OnnxEncoder:
    """A model on the CPU, given one text per call: int8 vectors would otherwise depend on their batch."""

    def __init__(self, model: OnnxModel, *, threads: int, identity: str) -> None:
        self._model = model
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="encoder")
        self.identity = identity

    def encode(self, texts: Sequence[str]) -> Vectors:
        with self.started(texts) as vectors:
            return _stacked([vectors[text].result() for text in texts])

    @contextmanager
    def started(self, texts: Iterable[str]) -> Iterator[dict[str, Future[Vectors]]]:
        """Encode the texts in the background. Within the block, asking for one of them again adds no work."""
        outer = _STARTED.get({})
        known = outer.get(self, {})
        own = {text: self._pool.submit(self._encode_one, text) for text in dict.fromkeys(texts) if text not in known}
        token = _STARTED.set(outer | {self: known | own})
        try:
            yield known | own
        finally:
            _STARTED.reset(token)
            for future in own.values():  # or an interrupted process would finish them all before it could exit
                future.cancel()

    def _encode_one(self, text: str) -> Vectors:
        return unit(self._model.pooled([self._model.tokens(text)])[0])


class BatchedEncoder:
    """A float model, given many texts per call, as a GPU needs. A batch has one length, so nothing is padded."""

    def __init__(self, model: OnnxModel, identity: str) -> None:
        self._model = model
        self.identity = identity

    def encode(self, texts: Sequence[str]) -> Vectors:
        distinct, vectors = list(dict.fromkeys(texts)), dict[str, Vectors]()
        for start in range(0, len(distinct), _TEXTS_TOKENIZED):
            part = distinct[start : start + _TEXTS_TOKENIZED]
            tokens = dict(zip(part, self._model.tokens_of_each(part), strict=True))
            for batch in _batches(tokens):
                pooled = self._model.pooled([tokens[text] for text in batch])
                vectors.update(zip(batch, map(unit, pooled), strict=True))
        return _stacked([vectors[text] for text in texts])


def _batches(tokens: dict[str, list[int]]) -> Iterator[list[str]]:
    by_length = defaultdict[int, list[str]](list)
    for text, ids in tokens.items():
        by_length[len(ids)].append(text)
    for length, texts in by_length.items():
        size = _TOKENS_PER_BATCH // max(length, 1)
        yield from (texts[start : start + size] for start in range(0, len(texts), size))


class OneByOneEncoder:
    """Any function from a text to a vector. Without batches there is no padding to change the last digits."""

    def __init__(self, embed: Callable[[str], Vectors], identity: str) -> None:
        self._embed = embed
        self.identity = identity

    def encode(self, texts: Sequence[str]) -> Vectors:
        return _stacked([unit(self._embed(text)) for text in texts])


def _stacked(vectors: Sequence[Vectors]) -> Vectors:
    return np.stack(vectors) if vectors else np.empty((0, 0), np.float32)


def unit(vector: Vectors) -> Vectors:
    return (vector / np.float32(np.linalg.norm(vector))).astype(np.float32)


def full_text() -> pl.Expr:
    """An article's title and text as one string."""
    title, text = pl.col("title"), pl.col("text")
    return pl.when(title == "").then(text).otherwise(pl.concat_str(title, text, separator=".\n"))


def to_matrix(vectors: pl.Series) -> Vectors:
    """A column of vectors as one row each."""
    if vectors.is_empty():
        return np.empty((0, 0), np.float32)
    return vectors.explode().to_numpy().reshape(len(vectors), -1)


def to_column(matrix: Vectors) -> pl.Series:
    if not len(matrix):
        return pl.Series("vector", [], pl.List(pl.Float32))
    return pl.Series("vector", matrix).arr.to_list()


def texts_to_encode(content: pl.DataFrame, encoder: Encoder, known: pl.DataFrame) -> tuple[pl.Series, dict[str, str]]:
    """Each article's digest, and the text for each digest that isn't known."""
    texts = content.select(full_text()).to_series().to_list()
    digests = pl.Series("digest", [digest(encoder.identity, text) for text in texts], pl.String)
    have = set(known["digest"])
    return digests, {key: text for key, text in zip(digests, texts, strict=True) if key not in have}


def embed_articles(content: pl.DataFrame, encoder: Encoder, known: pl.DataFrame) -> pl.DataFrame:
    """Rows of `embeddings`. Texts that are among the `known` rows, or are reprints, aren't encoded again."""
    digests, wanted = texts_to_encode(content, encoder, known)
    known = known.select("digest", "vector").unique("digest")
    fresh = pl.DataFrame([pl.Series("digest", list(wanted), pl.String), to_column(encoder.encode([*wanted.values()]))])
    return content.select("day", "content_id", digests, model=pl.lit(encoder.identity)).join(
        pl.concat([known, fresh]), on="digest", how="left", maintain_order="left"
    )
