import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tldr_assets.landscape.map import AXES, fit_map, place_articles
from tldr_assets.settings.map import MapSettings
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.map import MAP_MODEL
from tldr_assets_tests.frames import frame

SETTINGS = MapSettings()
CENTRES = np.random.default_rng(0).normal(size=(3, 32))


def clustered(count, seed):
    """Article N is in cluster N mod 3."""
    vectors = CENTRES[np.arange(count) % 3] + np.random.default_rng(seed).normal(scale=0.3, size=(count, 32))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = [{"content_id": f"c{at:03}", "digest": f"{seed}-{at}", "vector": v.tolist()} for at, v in enumerate(vectors)]
    return frame(EMBEDDINGS, rows)


def fit(*days):
    return MAP_MODEL.conform(fit_map(days, SETTINGS, corpus_size=sum(day.height for day in days), fitted_with=""))


@pytest.mark.parametrize("count", range(5))
def test_a_tiny_corpus_gets_distinct_finite_places(count):
    model = fit(clustered(count, seed=1))
    places = place_articles(clustered(count * 2, seed=2), model, SETTINGS).select(AXES)
    assert places.n_unique() == places.height == count * 2
    assert np.isfinite(places.to_numpy()).all()


def test_the_fit_does_not_depend_on_the_order_of_days():
    first, second = clustered(4, seed=1), clustered(5, seed=2)
    assert_frame_equal(fit(first, second), fit(second, first))


def test_later_articles_land_in_their_cluster_whatever_they_come_with():
    fitted, later = clustered(90, seed=1), clustered(30, seed=2)
    model = fit(fitted)
    assert model["method"][0] == "umap"

    old, new = (place_articles(day, model, SETTINGS) for day in (fitted, later))
    distances = np.linalg.norm(new.select(AXES).to_numpy()[:, None] - old.select(AXES).to_numpy(), axis=2)
    assert (distances.argmin(axis=1) % 3 == np.arange(30) % 3).all()
    alone = pl.concat(place_articles(later[at : at + 1], model, SETTINGS) for at in range(30))
    assert_frame_equal(alone, new, check_exact=True)
