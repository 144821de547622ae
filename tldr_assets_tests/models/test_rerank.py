import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.rerank import rerank
from tldr_assets.errors import ModelError
from tldr_assets.sources.torch_models import load_judge
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets_tests.frames import DAY, articles, frame
from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD

ASKED = {"reader": "desk", "request": "Oil"}


def reranked(scores, texts, judge, query="Oil"):
    rows = [
        ASKED | {"content_id": f"c{at:03}", "score": score, "margin": score - 0.5, "relevant": score >= 0.5}
        for at, score in enumerate(scores)
    ]
    return rerank(frame(MATCHES, rows), frame(REQUESTS, [ASKED | {"query": query}]), articles(*texts), judge)


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(-9, 9)), max_size=30))
def test_scores_change_hands_but_nothing_crosses_the_cut(pairs):
    scores = [score for score, _ in pairs]
    rows = reranked(scores, [str(opinion) for _, opinion in pairs], lambda request, text: float(text))
    assert sorted(rows["score"]) == sorted(scores)
    assert list(rows["relevant"]) == list(rows["margin"] >= 0) == [score >= 0.5 for score in scores]


def test_the_judge_settles_a_close_call():
    rows = reranked([0.8, 0.79, 0.1], ["1", "9", "0"], lambda request, text: float(text))
    assert list(rows["score"]) == [0.79, 0.8, 0.1]


@pytest.mark.models
def test_a_cross_encoder_prefers_the_article_that_answers(home):
    model = "cross-encoder/ms-marco-MiniLM-L6-v2"
    texts = [OIL_FIELD["text"], OIL_CUT["text"], MATCH["text"]]
    rows = reranked([0.8, 0.79, 0.1], texts, load_judge(model, home.path), "How much will OPEC cut?")
    assert list(rows["score"]) == [0.79, 0.8, 0.1]
    home.configure(matching={"reranker": model}).drop(DAY, OIL_CUT, MATCH).call("run")
    assert home.load("report_entries")["headline"].to_list() == [OIL_CUT["title"]]


@pytest.mark.models
def test_a_model_that_is_no_cross_encoder_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not trained to rerank"):
        load_judge("distilbert/distilbert-base-uncased", tmp_path)
