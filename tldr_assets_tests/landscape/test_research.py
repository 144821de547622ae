from collections import Counter

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from pytest import approx
from scipy.stats import entropy

from tldr_assets.landscape.map import mappable
from tldr_assets.landscape.research.corpus import count_gaps, summarise_topics
from tldr_assets.landscape.research.front_end import front_end_tables
from tldr_assets.landscape.research.gender import measure_gender
from tldr_assets.landscape.research.indicators import (
    count_collaborations,
    country_advantage,
    institution_advantage,
    measure_diversity,
)
from tldr_assets.landscape.research.similarity import compare_countries
from tldr_assets.settings.map import MapSettings
from tldr_assets.tables.research import GENDER_DIVERSITY
from tldr_assets_tests.works import author, measured, work

RIVALS = [
    work(1, "FR", (11, 12), 30),
    work(2, "FR", (11, 21), 10),
    work(3, "DE", (21,), 50),
    work(4, "DE FR", (21,), 5),
]


def by(frame, *columns):
    return {row[:-1] if len(row) > 2 else row[0]: row[-1] for row in frame.select(columns).rows()}


def test_rca_counts_a_paper_once_in_the_totals_however_many_topics_it_has():
    corpus, flat = measured(RIVALS)
    rca = country_advantage(corpus).filter(country="FR")
    # France has 45 of 100 citations and 3 of 5 credits. The subfields have 40 and 70, and 2 and 4.
    assert by(rca, "topic_id", "rca_citations") == approx(
        {"subfields/1": (40 / 45) / 0.4, "subfields/2": (15 / 45) / 0.7}
    )
    assert by(rca, "topic_id", "rca_papers") == approx({"subfields/1": (2 / 3) / 0.4, "subfields/2": (2 / 3) / 0.8})
    colleges = institution_advantage(corpus, flat["work_institutions"])
    assert sorted(colleges["rca_citations"]) == sorted(country_advantage(corpus)["rca_citations"])


def test_rca_thresholds_are_on_papers_and_the_cap_is_on_citations():
    rca = country_advantage(measured(RIVALS, rca_min_total=3, rca_cap=1.5)[0])
    assert set(rca["country"]) == {"FR"}
    assert (rca["rca_citations"].max(), rca["rca_papers"].max()) == approx((1.5, 5 / 3))
    assert country_advantage(measured([work(1, cited=0)])[0])["rca_citations"].to_list() == [None]


def test_diversity_of_tags_shared_two_to_one():
    row = measure_diversity(measured(RIVALS)[0]).filter(country="FR", topic_id="subfields/1").row(0, named=True)
    assert (row["tags"], row["shannon"], row["simpson"], row["evenness"]) == approx((3, 0.9182958, 4 / 9, 0.9))


PAPERS = st.tuples(
    st.lists(st.sampled_from(["FR", "DE", "KE"]), min_size=1, max_size=4),
    st.sets(st.sampled_from([11, 12, 21, 22]), min_size=1, max_size=3),
)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(PAPERS, min_size=1, max_size=8))
def test_fractional_indicators_agree_with_scipy_in_any_order(papers):
    works = [work(number, " ".join(places), topics) for number, (places, topics) in enumerate(papers)]
    corpus, backwards = (measured(each, counting="fractional")[0] for each in (works, works[::-1]))
    for country, shannon in measure_diversity(corpus).filter(topic_id="all").select("country", "shannon").rows():
        shares = Counter()
        for places, topics in papers:
            shares.update(dict.fromkeys(topics, places.count(country) / len(places)))
        assert shannon == approx(entropy(list(shares.values()), base=2), abs=1e-7)
    assert count_collaborations(corpus)["weight"].sum() == approx(sum(len(set(places)) > 1 for places, _ in papers))
    assert_frame_equal(country_advantage(corpus), country_advantage(backwards), check_row_order=False)


@pytest.mark.parametrize(("counting", "france", "germany"), [("full", 1, 1), ("fractional", 2 / 3, 1 / 3)])
def test_a_paper_credits_each_country_by_the_named_method(counting, france, germany):
    corpus, _ = measured([work(1, "FR FR DE"), work(2, "FR DE", year=2013)], counting=counting)
    outputs = front_end_tables(corpus, country_advantage(corpus), measure_diversity(corpus), GENDER_DIVERSITY.empty())[
        1
    ]
    assert by(outputs, "country", "paper_count") == approx({"FR": france, "DE": germany})
    pairs = count_collaborations(corpus).select("year", "country_a", "country_b", "papers", "counting")
    assert pairs.rows() == [(2020, "DE", "FR", 1, counting)]


def test_countries_come_from_codes_and_from_the_ends_of_addresses():
    addresses = ["Georgia Widget Institute, Atlanta, USA", "Widgets, Palo Alto, CA", "Tech, Atlanta, Georgia"]
    people = [author(raw_affiliation_strings=[each]) for each in addresses]
    assert measured([work(1, [author(countries=["NA"])]), work(2, people)])[1]["authorships"][
        "countries"
    ].to_list() == [["NA"], ["US"], [], []]


def test_works_that_lack_things_are_kept_and_counted():
    corpus, flat = measured([work(1), work(2, "", (), abstract_inverted_index=None)])
    assert flat["works"].select("abstract", "title_only").rows() == [("words about words", False), (None, True)]
    gaps = by(count_gaps(corpus), "measure", "works")
    assert [gaps[f"without_{each}"] for each in ("doi", "abstract", "country", "topic")] == [2, 1, 1, 1]


def test_only_topics_above_the_percentile_are_measured():
    corpus, _ = measured([*RIVALS, work(5, topics=(31,)), work(6, topics=(41,))], topic_percentile=75)
    assert summarise_topics(corpus).rows() == [("subfields/2", 2020, "Sub 2", 3, 65, ["T21"])]


def test_similarity_is_the_cosine_of_mean_vectors():
    works = [work(1, "FR"), work(2, "FR"), work(3, "DE"), work(4, "KE"), work(5, "US", abstract_inverted_index=None)]
    corpus, _ = measured(works, similarity_min_papers=1, similarity_min_countries=3)
    vectors = {"W1": [1.0, 0.0], "W2": [0.0, 1.0], "W3": [0.6, 0.8], "W4": [1.0, 0.0]}

    def one_by_one(ids):
        return (pl.DataFrame({"work_id": [each], "vector": [vectors[each]], "model": "toy"}) for each in ids)

    france = compare_countries(corpus, one_by_one).filter(country="FR").sort("rank")
    assert france["similar_country"].to_list() == ["DE", "KE"]
    assert france["similarity"].to_list() == approx([1.4 / 2**0.5, 1 / 2**0.5], abs=1e-5)


def test_gender_counts_a_countrys_own_authors_once_and_never_a_few_people():
    names = pl.DataFrame({"name": ["Zoé", "Bo", "Kim"], "female": [0.99, 0.1, 0.5]})
    works = [
        work(1, [author("FR", "DE", name="Zoe A"), author("FR", name="Bo B"), author("DE", name="Bo C")]),
        work(2, [author("FR", name="D, Zoé"), author("FR", name="Z. E"), author("DE", name="Bo C")]),
        work(3, [author("FR", name="Bo B"), author("FR", name="Kim F"), author("DE", name="Bo C")]),
    ]
    corpus, flat = measured(works, gender={"min_papers": 3, "min_authors": 3})
    shares = measure_gender(corpus, flat["authorships"], names).select("country", "female_share", "coverage")
    assert shares.rows() == [("FR", approx((1 / 2 + 1 + 0) / 3), approx(4 / 6))]


def test_short_and_named_articles_are_left_off_the_map():
    content = pl.DataFrame({"day": 1, "content_id": list("abc"), "external_id": ["7", None, None], "url": "u"})
    content = content.with_columns(text=pl.Series(["long", "long", "no"]))
    assert mappable(content, content, MapSettings(min_characters=3, leave_out="7"))["content_id"].to_list() == ["b"]
