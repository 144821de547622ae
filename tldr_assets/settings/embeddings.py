"""Which model turns text into vectors."""

from pydantic import Field

from tldr_assets.settings.section import Section, Text


class EmbeddingSettings(Section):
    model: Text = Field(
        default="Xenova/all-MiniLM-L6-v2",
        description="A Hugging Face repository, or a folder, with `tokenizer.json` and the ONNX file.",
    )
    file: Text = Field(default="onnx/model_quantized.onnx", description="The ONNX file within it.")
    max_tokens: int = Field(default=128, ge=16, le=512, description="How much of an article's opening is read.")
