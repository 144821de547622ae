"""How names are found."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tldr_assets.settings.section import Section, Text, plain_key

_USUAL_MODELS = {"spacy": "en_core_web_sm", "transformer": "dslim/bert-base-NER"}
_ANY_CASE = BeforeValidator(lambda given: plain_key(given) if isinstance(given, str) else given)


class NameSettings(Section):
    method: Annotated[Literal["rules", "spacy", "transformer"], _ANY_CASE] = Field(
        default="rules", description="`rules`, `spacy`, or `transformer` for a Hugging Face token classifier."
    )
    model: Text | None = Field(
        default=None, description="Its name or folder; by default en_core_web_sm, or dslim/bert-base-NER."
    )

    @model_validator(mode="after")
    def _model_has_a_method(self) -> Self:
        if self.model and self.method == "rules":
            raise ValueError("needs `method: spacy` or `method: transformer` to use a model")
        return self

    @property
    def model_name(self) -> str:
        return self.model or _USUAL_MODELS[self.method]
