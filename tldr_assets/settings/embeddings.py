"""Which model turns text into vectors."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from tldr_assets.settings.section import Section, Text, plain_key

Method = Literal["onnx", "sentence-transformers", "transformer", "tfidf"]

USUAL_MODELS = {
    "onnx": "Xenova/all-MiniLM-L6-v2",
    "sentence-transformers": "sentence-transformers/all-MiniLM-L6-v2",
    "transformer": "distilbert/distilbert-base-uncased",
}


def _spell_method(given: object) -> object:
    return plain_key(given).replace("_", "-").replace("tf-idf", "tfidf") if isinstance(given, str) else given


class EmbeddingSettings(Section):
    method: Annotated[Method, BeforeValidator(_spell_method)] = Field(
        default="onnx", description="`onnx`, `sentence-transformers`, `transformer` (mean-pooled) or `tfidf`."
    )
    model: Text | None = Field(
        default=None,
        description="A Hugging Face repository or a folder; by default MiniLM, or DistilBERT for `transformer`.",
    )
    file: Text = Field(default="onnx/model_quantized.onnx", description="For `onnx`: the file within the model.")
    max_tokens: int = Field(default=128, ge=16, le=512, description="How much of an article's opening a model reads.")
    dimensions: int = Field(default=128, ge=2, le=1024, description="For `tfidf`: the most axes that the SVD keeps.")
    fit: int = Field(default=1, ge=1, description="For `tfidf`: raise it to fit again, on all that has landed.")

    @property
    def model_name(self) -> str:
        return self.model or USUAL_MODELS[self.method]
