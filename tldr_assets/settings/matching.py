"""How articles are matched to requests."""

from pydantic import Field

from tldr_assets.settings.section import Section, Text


class MatchingSettings(Section):
    cut: float = Field(
        default=0.6,
        gt=0,
        le=2,
        description="The score that makes an article relevant, before it is fitted to each request. Higher shows less.",
    )
    word_weight: float = Field(default=1.0, ge=0, le=10, description="How much the request's own words count.")
    feedback_weight: float = Field(
        default=1.0, ge=0, le=10, description="How much likeness to the request's best recent matches counts."
    )
    rating_weight: float = Field(default=1.0, ge=0, le=10, description="How much readers' ratings and clicks count.")
    graph_weight: float = Field(
        default=1.0, ge=0, le=10, description="How much names from the reference knowledge count."
    )
    graph_hops: int = Field(
        default=2, ge=0, le=4, description="How many links may join a name in the request to one in the article."
    )
    reranker: Text | None = Field(
        default=None,
        description="A cross-encoder that reorders the best matches, such as cross-encoder/ms-marco-MiniLM-L6-v2.",
    )
