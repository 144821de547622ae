from datetime import timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.embed import embed_articles
from tldr_assets.landscape.topics import assign_topics, measure_topics
from tldr_assets.settings.topics import TopicSettings
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.topics import CONTENT_TOPICS, TOPIC_METRICS
from tldr_assets_tests.frames import DAY, articles

FOOTBALL = "Rovers won the cup final 2-1 after a late goal by their striker."
MEASLES = "Doctors confirmed a measles outbreak and urged parents to vaccinate."


def assigned(encoder, *rows, **settings):
    content = articles(*rows)
    embeddings = embed_articles(content, encoder, EMBEDDINGS.empty())
    return assign_topics(content, embeddings, encoder, TopicSettings(**settings))


def own_topics(*labels):
    """With no encoder, which articles that have topics must not need."""
    content = articles(*({"source_topics": each} for each in labels))
    return assign_topics(content, EMBEDDINGS.empty(), None, TopicSettings())["topic"].to_list()


def measured(*rows):
    """Each row is (days ago, topic, how many), and optionally more columns of `content`."""
    content = articles(
        *(
            {"day": DAY - timedelta(ago), "source_topics": [topic]} | dict(*more)
            for ago, topic, count, *more in rows
            for _ in range(count)
        )
    )
    topics = assign_topics(content, EMBEDDINGS.empty(), None, TopicSettings())
    metrics = measure_topics(DAY, content_topics=topics, content=content)
    return {row["topic"]: row for row in metrics.iter_rows(named=True)}


def test_an_article_gets_its_sources_topics_else_the_nearest(encoder):
    topics = assigned(encoder, FOOTBALL, {"text": FOOTBALL, "source_topics": ["Local", "Cup"]}, MEASLES)
    assert topics.select("content_id", "topic", "assigned_by").rows() == [
        ("c000", "Sport", "taxonomy"),
        ("c001", "Cup", "source"),
        ("c001", "Local", "source"),
        ("c002", "Health", "taxonomy"),
    ]


@pytest.mark.parametrize(
    ("label", "topic"),
    [
        ("law and crime", "Law and Crime"),
        (" LAW_&_CRIME ", "Law and Crime"),
        ("us-politics", "US Politics"),
        ("#Sports", "Sport"),
        ("経済", "経済"),
    ],
)
def test_a_label_has_one_spelling_whatever_is_beside_it(label, topic):
    assert own_topics([label]) == own_topics([label, topic, topic.lower()]) == [topic]


def test_a_placeholder_is_no_topic(encoder):
    assert assigned(encoder, {"text": MEASLES, "source_topics": ["Uncategorized", " "]})["topic"].to_list() == [
        "Health"
    ]


def test_a_taxonomy_replaces_the_built_in_one_and_what_is_far_from_it_is_other(encoder):
    topics = assigned(encoder, FOOTBALL, MEASLES, taxonomy={"epidemics": "Infectious disease; vaccines"})
    assert topics["topic"].to_list() == ["Other", "epidemics"]


def test_an_articles_similarity_does_not_depend_on_the_others(encoder):
    assert assigned(encoder, FOOTBALL).row(0) == assigned(encoder, FOOTBALL, *[MEASLES] * 40).row(0)


def test_an_empty_day_keeps_its_types():
    topics = assign_topics(articles(), EMBEDDINGS.empty(), None, TopicSettings())
    assert topics.schema == CONTENT_TOPICS.schema
    assert measure_topics(DAY, content_topics=topics, content=articles()).schema == TOPIC_METRICS.schema


def test_volume_share_and_diversity_need_no_history():
    metrics = measured((0, "Oil", 3), (0, "Oil", 3, {"source": "Post"}), (0, "Gas", 2))
    assert pl.DataFrame([metrics["Oil"], metrics["Gas"]]).drop("day", "originals").rows() == [
        ("Oil", 6, 0.75, 2, 1.0, None, None),
        ("Gas", 2, 0.25, 1, 0.0, None, None),
    ]


def test_a_topic_that_takes_a_larger_share_bursts():
    metrics = measured((0, "Oil", 10), (0, "Gas", 10), (3, "Oil", 5), (3, "Gas", 95))
    assert metrics["Oil"]["expected"] == 1
    # The root of SciPy's chi2_contingency([[10, 10], [5, 95]], lambda_="log-likelihood").
    assert metrics["Oil"]["burst"] == pytest.approx(4.489, abs=1e-3)
    assert metrics["Gas"]["burst"] < -2


def test_a_busy_day_lifts_no_topic():
    assert measured((0, "Oil", 50), (0, "Gas", 150), (1, "Oil", 5), (1, "Gas", 15))["Oil"]["burst"] == 0


def test_one_article_on_a_new_topic_is_no_burst_however_often_it_is_reprinted():
    oil = measured((0, "Oil", 1), (0, "Oil", 20, {"reprint_of": "c000"}), (0, "Gas", 9), (1, "Gas", 70))["Oil"]
    assert (oil["articles"], oil["originals"]) == (21, 1)
    assert 0 < oil["burst"] < 2


def test_only_the_seven_days_before_are_history():
    assert measured((0, "Oil", 3), (8, "Gas", 9), (-1, "Gas", 9))["Oil"]["burst"] is None
    assert measured((0, "Oil", 3), (7, "Gas", 9))["Oil"]["burst"] > 0


@given(st.integers(1, 30), st.integers(0, 30), st.integers(0, 30), st.integers(1, 30))
def test_a_burst_is_finite_and_on_the_side_of_the_change(oil, gas, earlier_oil, earlier_gas):
    row = measured((0, "Oil", oil), (0, "Gas", gas), (1, "Oil", earlier_oil), (1, "Gas", earlier_gas))["Oil"]
    assert 0 <= row["burst"] * (oil - row["expected"]) < float("inf")
