"""Text to vectors: what an encoder is, the default one, and the `embeddings` table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.digest import digest
from tldr_assets.errors import ModelError

Vectors = NDArray[np.float32]

# No tokenizer averages this many characters a token, so cutting the text first changes nothing but the time.
CHARACTERS_PER_TOKEN = 12

_STARTED = ContextVar[dict[object, dict[str, Future[Vectors]]]]("started")


class Encoder(Protocol):
    @property
    def identity(self) -> str:
        """Differs whenever the vectors could."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text, each the same whatever it is encoded with."""


class OnnxEncoder:
    """A mean-pooled transformer, given one text per call: int8 vectors would otherwise depend on their batch."""

    def __init__(self, model_file: Path, tokenizer_file: Path, *, max_tokens: int, threads: int, identity: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(model_file, options, providers=["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        except Exception as error:  # both libraries raise bare Exceptions
            raise ModelError(f"Can't load the embedding model in {tokenizer_file.parent}: {error}") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._max_characters = max_tokens * CHARACTERS_PER_TOKEN
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="encoder")
        self.identity = identity

    def encode(self, texts: Sequence[str]) -> Vectors:
        with self.started(texts) as vectors:
            return np.stack([vectors[text].result() for text in texts]) if texts else np.empty((0, 0), np.float32)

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
        ids = np.array([self._tokenizer.encode(text[: self._max_characters]).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return unit(tokens.mean(axis=0))


class OneByOneEncoder:
    """Any function from a text to a vector. Without batches there is no padding to change the last digits."""

    def __init__(self, embed: Callable[[str], Vectors], identity: str) -> None:
        self._embed = embed
        self.identity = identity

    def encode(self, texts: Sequence[str]) -> Vectors:
        return np.stack([unit(self._embed(text)) for text in texts]) if texts else np.empty((0, 0), np.float32)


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
