"""Embedding and finding names, a piece at a time. A process opens each model once, from its own disk or cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import Encoder, Vectors
from tldr_assets.briefing.names import find_mentions
from tldr_assets.briefing.names.mentions import Finder
from tldr_assets.errors import ModelError
from tldr_assets.project.cluster.mapper import Mapper
from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.settings.names import NameSettings
from tldr_assets.sources.devices import Wanted
from tldr_assets.sources.models import folder_version, open_encoder
from tldr_assets.tables.names import MENTIONS

if TYPE_CHECKING:
    from tldr_assets.project.folder import Project

_ARTICLES_PER_TASK = 200
# Each task indexes the reference knowledge, at about a tenth of an article's cost for each name.
_NAMES_PER_ARTICLE = 10
# A worker's threads share its models, and not all of those may be opened or used by two at once.
_MODELS = Lock()


def article_encoder(project: "Project", mapper: Mapper) -> Encoder:
    """The project's own, spread over the cluster if there is one. TF-IDF stays here: its fit outweighs its work."""
    settings = project.settings
    if not settings.cluster or settings.embeddings.method == "tfidf":
        return project.encoder
    return _MappedEncoder(project, mapper, project.encoder.identity)


def map_mentions(project: "Project", mapper: Mapper, content: pl.DataFrame, reference: pl.DataFrame) -> pl.DataFrame:
    settings, articles = project.settings.names, content.select("day", "content_id", "title", "text")
    work = partial(_find_names, settings, project.home, folder_version(settings.model, project.home), reference)
    cuts = mapper.cut(articles.height, max(_ARTICLES_PER_TASK, reference.height // _NAMES_PER_ARTICLE))
    return pl.concat([MENTIONS.empty(), *mapper(work, (articles[cut] for cut in cuts))])


@dataclass(frozen=True)
class _MappedEncoder:
    project: "Project"
    mapper: Mapper
    identity: str

    def encode(self, texts: Sequence[str]) -> Vectors:
        settings, home = self.project.settings.embeddings, self.project.home
        version = folder_version(settings.model_name, home)
        work = partial(_encode, settings, home, version, self.identity, self.project.settings.device)
        pieces = (texts[cut] for cut in self.mapper.cut(len(texts), _ARTICLES_PER_TASK))
        return np.concatenate(list(self.mapper(work, pieces))) if texts else np.empty((0, 0), np.float32)


def _encode(
    settings: EmbeddingSettings, home: Path, version: str, identity: str, device: Wanted, texts: Sequence[str]
) -> Vectors:
    _require_folder(settings.model_name, home, version)
    with _MODELS:
        encoder = open_encoder(settings, home, device)
        if encoder.identity != identity:
            raise ModelError(f"Its copy of {settings.model_name} is not the same as this machine's")
        return encoder.encode(texts)


def _find_names(
    settings: NameSettings, home: Path, version: str, reference: pl.DataFrame, articles: pl.DataFrame
) -> pl.DataFrame:
    if settings.method == "rules" or articles.is_empty():
        return find_mentions(articles, reference)
    _require_folder(settings.model, home, version)
    with _MODELS:
        return find_mentions(articles, reference, _open_finder(settings, home, version))


@lru_cache(maxsize=1)
def _open_finder(settings: NameSettings, home: Path, version: str) -> Finder:
    from tldr_assets.sources.name_models import open_finder

    return open_finder(settings, home)


def _require_folder(model: str | None, home: Path, version: str) -> None:
    """Where the folder is missing, its name would be taken for one to download."""
    if folder_version(model, home) != version:
        raise ModelError(f"The model folder {home / str(model)} is missing, or is not the same as this machine's")
