import shutil
import sys
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.centring import centred
from tldr_assets.briefing.embed import OneByOneEncoder
from tldr_assets.briefing.tfidf import TfidfEncoder, fit_tfidf
from tldr_assets.errors import MissingExtraError, StoreError
from tldr_assets.project.build import Build
from tldr_assets.project.folder import Project
from tldr_assets.project.vectors import vector_space
from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.sources.models import model_file, open_encoder
from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD

MONDAY, TUESDAY = date(2025, 3, 10), date(2025, 3, 11)
CHOIR = {"title": "Cathedral choir tours abroad", "text": "The choir will sing in four cities this spring."}
TEXTS = [article["text"] for article in (OIL_CUT, OIL_FIELD, MATCH, CHOIR)]


def relevant_titles(home, *days):
    found = home.load("matches", *days).filter("relevant").join(home.load("content"), on=["day", "content_id"])
    return set(found["title"])


@given(st.lists(st.sampled_from(TEXTS) | st.text(max_size=20), max_size=12), st.text(max_size=20))
def test_any_corpus_gives_one_fit_whatever_its_order_and_unit_vectors(texts, unseen):
    fit = fit_tfidf(pl.Series(texts, dtype=pl.String), 8)
    assert fit.equals(fit_tfidf(pl.Series(texts[::-1], dtype=pl.String), 8))
    vectors = TfidfEncoder(fit).encode([unseen, *texts])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert (vectors[0] == TfidfEncoder(fit).encode([unseen])[0]).all()


def test_words_newer_than_the_fit_still_match():
    asked, same, other = TfidfEncoder(fit_tfidf(pl.Series(TEXTS), 8)).encode(["volcano", "volcano erupts", "glacier"])
    assert asked @ same > 0.5 > 0.2 > asked @ other


def test_crowded_vectors_are_spread_and_others_left_alone(encoder):
    assert centred(encoder) is encoder
    crowded = OneByOneEncoder(lambda text: encoder.encode([text])[0] + 0.1, "crowded")
    cut, _, match, _ = crowded.encode(TEXTS)
    assert cut @ match > 0.7
    cut, field, match, _ = centred(crowded).encode(TEXTS)
    assert cut @ field > 0.3 > 0.15 > cut @ match


def test_a_day_rebuilt_after_a_change_of_model_sees_none_of_the_old_vectors(home):
    home.drop(MONDAY, OIL_CUT, CHOIR).drop(TUESDAY, OIL_FIELD, MATCH).call("run")
    home.configure(embeddings={"method": "TF-IDF"})
    home.materialize(TUESDAY, "matches")
    alone = home.load("matches", TUESDAY)
    with pytest.raises(StoreError, match="materialize map_model"):
        home.materialize(TUESDAY, "umap_coords")
    home.call("run", "--from", TUESDAY)
    assert home.load("embeddings")["model"].n_unique() == 2
    assert home.load("matches", TUESDAY).equals(alone)

    home.call("run")
    assert home.load("matches", TUESDAY).equals(alone)
    assert home.load("embeddings")["model"].n_unique() == home.load("umap_coords")["map_version"].n_unique() == 1
    assert relevant_titles(home) == {OIL_CUT["title"], OIL_FIELD["title"]}
    assert not home.stale()


def test_tfidf_is_fitted_once_and_again_on_request_or_after_tenfold_growth(home):
    home.configure(embeddings={"method": "tfidf"}).drop(MONDAY, OIL_CUT, CHOIR).call("run")
    first = Project(home.path).encoder.identity
    home.drop(TUESDAY, OIL_FIELD, MATCH).call("run")
    assert set(home.load("embeddings")["model"]) == {first}

    home.configure(embeddings={"method": "tfidf", "fit": 2})
    second = Project(home.path).encoder.identity
    assert {"embeddings", "requests", "umap_coords"} <= home.stale()[str(MONDAY)]
    home.drop(TUESDAY, *({"text": f"Item {at} of the day."} for at in range(8)), name="more").call("run")
    (third,) = set(home.load("embeddings")["model"])
    assert len({first, second, third}) == 3
    assert not home.stale()


def test_a_model_replaced_in_its_folder_is_another_model(home):
    folder = home.configure(embeddings={"model": "model"}).path / "model"
    (folder / "onnx").mkdir(parents=True)
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copyfile(model_file("Xenova/all-MiniLM-L6-v2", name, home.path), folder / name)

    def seen():
        return vector_space(Build(Project(home.path))), Project(home.path).encoder.identity

    before, tokenizer = seen(), (folder / "tokenizer.json").read_bytes()
    (folder / "tokenizer.json").write_bytes(tokenizer.replace(b'"oil"', b'"oyl"'))
    assert not set(before) & set(seen())
    (folder / "tokenizer.json").write_bytes(tokenizer)
    assert seen() == before


def test_a_missing_extra_names_itself(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(MissingExtraError, match="`transformers` extra"):
        open_encoder(EmbeddingSettings(method="transformer"), tmp_path)


@pytest.mark.models
def test_an_english_request_finds_german_and_chinese_articles(home):
    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    oil = [
        {"title": "Förderländer drosseln Erdölproduktion", "text": "Die Ölstaaten fördern weniger. Rohöl wird teurer."},
        {"title": "产油国宣布削减原油产量", "text": "产油国同意每天减产两百万桶，国际油价大幅上涨。"},
    ]
    others = [
        {"title": "Domchor geht auf Reisen", "text": "Der Chor singt im Frühjahr in vier Städten."},
        {"title": "主队赢得足球联赛", "text": "主队在最后十分钟连进两球，登上积分榜首位。"},
    ]
    home.configure(embeddings={"method": "sentence-transformers", "model": model}).drop(MONDAY, *oil, *others)
    home.call("run")
    assert relevant_titles(home) == {article["title"] for article in oil}
    assert "国际油价大幅上涨" in home.report(MONDAY).read_text(encoding="utf-8")


@pytest.mark.models
def test_distilbert_reports_what_was_asked_for_and_keeps_stories_apart(home):
    home.configure(embeddings={"method": "transformer"}).drop(MONDAY, OIL_CUT, OIL_FIELD, MATCH, CHOIR).call("run")
    assert relevant_titles(home) == {OIL_CUT["title"], OIL_FIELD["title"]}
    assert home.load("stories")["story_id"].n_unique() >= 3
