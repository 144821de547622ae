import numpy as np

from tldr_assets.briefing.embed import embed_articles, to_matrix
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets_tests.frames import articles

TEXTS = ["Crude oil prices rose.", "The choir sang at the cathedral. " * 200, ""]


def test_a_vector_is_of_unit_length_and_independent_of_its_batch(encoder):
    together = encoder.encode(TEXTS)
    assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert (together == np.vstack([encoder.encode([text]) for text in TEXTS])).all()


def test_a_changed_text_is_embedded_again(encoder):
    known = embed_articles(articles(TEXTS[0]), encoder, EMBEDDINGS.empty())
    edited = embed_articles(articles("Copper prices fell."), encoder, known)
    assert (to_matrix(edited["vector"]) == encoder.encode(["Copper prices fell."])).all()
