"""A mean-pooled transformer in ONNX Runtime, on either device."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tldr_assets.briefing.gpu import Device, gpu_work, on_gpu
from tldr_assets.errors import ModelError

# No tokenizer averages this many characters a token, so cutting the text first changes nothing but the time.
CHARACTERS_PER_TOKEN = 12

# Without TF32, whose short fractions would make a vector depend on the size of its batch from the fourth digit.
_PROVIDERS = {"cpu": ("CPUExecutionProvider", {}), "cuda": ("CUDAExecutionProvider", {"use_tf32": "0"})}


class OnnxModel:
    def __init__(self, model_file: Path, tokenizer_file: Path, max_tokens: int, device: Device = "cpu") -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._device = device
        self._max_characters = max_tokens * CHARACTERS_PER_TOKEN
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        provider = _PROVIDERS[device]
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
            with gpu_work(), self._on_device():  # loading alone is no work to report
                if device == "cuda":
                    onnxruntime.preload_dlls()  # NVIDIA's wheels are not on the linker's path
                self._session = onnxruntime.InferenceSession(model_file, options, [provider], enable_fallback=False)
                # Even so, a provider that fails to start is only logged, and the CPU's takes its place.
                if provider[0] not in self._session.get_providers():
                    raise RuntimeError(f"ONNX Runtime could not start its {provider[0]}")
        except ModelError:
            raise
        except Exception as error:  # both libraries raise bare Exceptions
            raise ModelError(f"Can't load the embedding model in {tokenizer_file.parent}: {error}") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        self._inputs = [given.name for given in self._session.get_inputs()]

    def tokens(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text[: self._max_characters]).ids
        return ids

    def tokens_of_each(self, texts: list[str]) -> list[list[int]]:
        """On every core."""
        return [each.ids for each in self._tokenizer.encode_batch([text[: self._max_characters] for text in texts])]

    def pooled(self, rows: list[list[int]]) -> NDArray[np.float32]:
        """A vector for each row of tokens. The rows have one length."""
        ids = np.array(rows, np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        with self._on_device():
            states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        vectors: NDArray[np.float32] = states.mean(axis=1)
        return vectors

    def _on_device(self) -> AbstractContextManager[None]:
        return on_gpu("embedding") if self._device == "cuda" else nullcontext()
