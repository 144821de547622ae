"""How the corpus is laid out in three dimensions."""

from pydantic import Field

from tldr_assets.settings.section import Section


class MapSettings(Section):
    neighbours: int = Field(default=10, ge=2, description="UMAP's `n_neighbors`; also how many place a new article.")
    min_distance: float = Field(default=0.01, ge=0, le=1, description="UMAP's `min_dist`.")
    min_articles: int = Field(default=20, ge=5, description="A smaller corpus gets a linear projection, not UMAP.")
    max_articles: int = Field(default=10_000, ge=5, description="A larger corpus is fitted on a sample of this size.")
