"""How the corpus is laid out in three dimensions."""

from pydantic import Field

from tldr_assets.settings.section import Many, Section, Text


class MapSettings(Section):
    neighbours: int = Field(default=10, ge=2, description="UMAP's `n_neighbors`; also how many place a new article.")
    min_distance: float = Field(default=0.01, ge=0, le=1, description="UMAP's `min_dist`.")
    spread: float = Field(default=1, ge=1, description="UMAP's `spread`.")
    epochs: int | None = Field(default=None, ge=11, description="UMAP's `n_epochs`; by default, it chooses.")
    seed: int = Field(default=42, ge=0, lt=2**32, description="UMAP's `random_state`.")
    min_characters: int = Field(default=0, ge=0, description="An article with a shorter text is left off the map.")
    leave_out: Many[Text] = Field(default=(), description="Ids or URLs of articles to leave off the map.")
    min_articles: int = Field(default=20, ge=5, description="A smaller corpus gets a linear projection, not UMAP.")
    max_articles: int = Field(default=10_000, ge=5, description="A larger corpus is fitted on a sample of this size.")
