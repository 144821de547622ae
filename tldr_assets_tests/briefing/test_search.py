import math
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.embed import embed_articles
from tldr_assets.briefing.search import best_articles, query_for_text, query_like
from tldr_assets.briefing.search_index import DayIndex, index_articles
from tldr_assets.briefing.terms import article_terms
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets_tests.frames import DAY, articles

OIL, CHOIR = "Crude oil prices rose.", "The choir sang at the cathedral."
LONG = "The harbour reopened after the storm. " * 10
# Every text means the same to it, so only words tell them apart.
FLAT = SimpleNamespace(identity="flat", encode=lambda texts: np.full((len(texts), 4), 0.5, np.float32))


def indexed(encoder, *days):
    def index(number, rows):
        given = ({"text": row} if isinstance(row, str) else row for row in rows)
        content = articles(*(row | {"day": DAY + timedelta(number)} for row in given))
        embeddings = embed_articles(content, encoder, EMBEDDINGS.empty())
        return DayIndex(index_articles(content, embeddings, article_terms(content)))

    return [index(number, rows) for number, rows in enumerate(days)]


def find(text, encoder, days, sources=(), limit=10):
    return best_articles(query_for_text(text, encoder), days, sources, limit)


def test_an_article_is_found_by_meaning_alone_and_unrelated_ones_are_left_out(encoder):
    days = indexed(encoder, [OIL], [CHOIR])
    assert find("petroleum costs more", encoder, days)["opening"].to_list() == [OIL]
    assert find("church music", encoder, days)["opening"].to_list() == [CHOIR]


def test_a_rare_word_is_found_beyond_what_the_model_reads(encoder):
    days = indexed(encoder, [OIL, CHOIR * 100 + " Then Zyxwort spoke.", CHOIR * 100])
    assert find("zyxwort", encoder, days)["content_id"][0] == "c001"


def test_reprints_on_any_day_fold_into_the_earliest_that_the_filter_allows():
    days = indexed(
        FLAT, [{"text": LONG, "title": "Open"}], [{"text": LONG, "title": "Port open", "source": "Post"}] * 2
    )
    assert find("harbour", FLAT, days).select("title", "reprints").rows() == [("Open", 2)]
    assert find("harbour", FLAT, days, {"post"}).select("title", "reprints").rows() == [("Port open", 1)]


def test_stories_that_share_only_a_stub_are_not_reprints():
    days = indexed(FLAT, [{"title": title, "text": "Read more."} for title in ("Port opens", "Port shuts")])
    assert find("port", FLAT, days).height == 2


def test_more_like_an_article_leaves_out_itself_and_its_reprints(encoder):
    days = indexed(encoder, [OIL, CHOIR], [OIL, "Petroleum got dearer."])
    assert best_articles(query_like(days[0], 0, days), days, (), 1)["opening"].to_list() == ["Petroleum got dearer."]


def test_days_of_another_model_go_by_words_alone(encoder):
    days = indexed(FLAT, [OIL, CHOIR])
    assert find("oil", encoder, days)["opening"].to_list() == [OIL]
    assert find("petroleum", encoder, days).is_empty()


def test_articles_and_queries_without_any_term_do_no_harm():
    assert find("?!", FLAT, indexed(FLAT, ["The.", "!"]))["score"].to_list() == [1, 1]


words = st.lists(st.sampled_from(["oil", "gold", "port", "grain", "bank"]), min_size=1, max_size=6).map(" ".join)


@given(st.lists(words, min_size=2, max_size=8, unique=True), words, st.integers(1, 7))
def test_scores_are_the_cosine_plus_textbook_bm25_however_the_days_fall(texts, query, cut):
    bags, terms = [text.split() for text in texts], set(query.split())
    mean = sum(map(len, bags)) / len(bags)

    def gain(term, bag):
        holders, times = sum(term in other for other in bags), bag.count(term)
        rarity = math.log(1 + (len(bags) - holders + 0.5) / (holders + 0.5))
        return rarity * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * len(bag) / mean))

    expected = {" ".join(bag): 1 + sum(gain(t, bag) for t in terms) / 8 / len(terms) ** 0.5 for bag in bags}
    hits = find(query, FLAT, indexed(FLAT, *filter(None, [texts[:cut], texts[cut:]])))
    assert dict(hits.select("opening", "score").rows()) == pytest.approx(expected, abs=1e-5)
    assert hits["score"].is_sorted(descending=True)
