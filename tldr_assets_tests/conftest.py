from pathlib import Path

import pytest
from hypothesis import settings

from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.sources.models import open_encoder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def encoder():
    return open_encoder(EmbeddingSettings(), Path())
