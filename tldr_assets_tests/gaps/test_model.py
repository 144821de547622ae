import math

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tldr_assets.gaps.example import generate_wikis
from tldr_assets.gaps.features import pair_features
from tldr_assets.gaps.model import score_missing, spearman, train
from tldr_assets.gaps.views import count_views
from tldr_assets.settings.gaps import Pair

PAIR = Pair(source="en", target="sw")
PAGES = generate_wikis(4000, ["en", "de", "fr", "es", "ja", "it", "sw"])
IN_TARGET = pl.col("wiki") == "sw"


def features_of(pages, wikis=50):
    return pair_features(count_views([pages], [pages]), PAIR, wikis)


@given(st.lists(st.lists(st.integers(0, 3), max_size=3), min_size=1, max_size=12))
def test_views_are_summed_and_ranked_among_the_articles_that_were_read(lines):
    articles = pl.DataFrame({"item": range(len(lines)), "wiki": "en"}).with_columns(title=pl.col("item").cast(str))
    read = [("en", str(item), views) for item, each in enumerate(lines) for views in each] + [("de", "0", 9)]
    parts = pl.DataFrame(read, ["wiki", "title", "views"], orient="row").iter_slices(4)
    counted, totals = count_views(articles.iter_slices(5), parts), [sum(each) for each in lines]
    seen = [total for total in totals if total]
    assert counted["views"].to_list() == totals
    ranks = [total and (1 + sum(other < total for other in seen)) / len(seen) for total in totals]
    assert counted["rank"].to_list() == pytest.approx(ranks)


@pytest.mark.parametrize("wikis", [2, 50])
def test_no_feature_depends_on_the_target_wiki(wikis):
    other_target = PAGES.filter(wiki="en").with_columns(pl.col("views").reverse(), wiki=pl.lit("sw"))
    changed = features_of(pl.concat([PAGES.filter(~IN_TARGET), other_target]), wikis)
    assert_frame_equal(features_of(PAGES, wikis).drop("label"), changed.drop("label"))


def test_hidden_articles_are_ranked_better_than_by_the_sources_views():
    hidden = IN_TARGET & (pl.col("item") % 3 == 0)
    features = features_of(PAGES.filter(~hidden))
    scores = score_missing(model := train(features), features)
    judged = PAGES.filter(hidden).join(scores, left_on="item", right_on="wikidata_id")
    judged = judged.join(PAGES.filter(wiki="en"), on="item", suffix="_en")
    ours, by_views = (spearman(judged[name], judged["views"]) for name in ("normalized_rank", "views_en"))
    assert ours > by_views + 0.03
    assert math.isclose(model.spearman, ours, abs_tol=0.08)
    assert scores["normalized_rank"].is_between(0, 1).all()


def test_views_that_nothing_predicts_score_about_zero():
    noise = pl.when(IN_TARGET).then(pl.col("views").shuffle(0)).otherwise("views")
    assert abs(train(features_of(PAGES.with_columns(noise))).spearman) < 0.15


def test_with_nothing_to_learn_from_the_order_is_by_rank_elsewhere():
    features = features_of(
        PAGES.filter(pl.col("wiki").is_in(["en", "sw"])).with_columns(views=pl.col("views") * ~IN_TARGET)
    )
    scores = score_missing(model := train(features), features)
    assert model.spearman == 0
    assert spearman(scores["normalized_rank"], features.filter(pl.col("label").is_null())["source_rank"]) > 0.999


def test_the_order_of_rows_changes_nothing():
    first, second = features_of(PAGES), features_of(PAGES.sample(fraction=1, shuffle=True, seed=1))
    assert_frame_equal(score_missing(train(first), first), score_missing(train(second), second), check_exact=True)
