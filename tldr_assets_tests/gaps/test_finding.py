import polars as pl

from tldr_assets.gaps.finding import TitleIndex, tailor
from tldr_assets.settings.readers import Request


def test_a_rare_word_outweighs_a_common_one_however_far_down_its_title_is():
    titles = pl.Series([*(f"History of town {number}" for number in range(5000)), "Zanzibar", "History of Zanzibar"])
    index = TitleIndex(titles)
    assert titles[index.like("The history of Zanzibar")].to_list() == ["History of Zanzibar", "Zanzibar"]
    assert index.like("histories").to_list() == list(range(500))
    assert index.like("of the").is_empty()


def test_tailoring_reaches_beyond_the_top_and_obeys_a_requests_rules(encoder):
    titles = ["Football"] * 1000 + ["Olive oil", "Crude oil"]
    ranked = pl.DataFrame({"title": titles, "normalized_rank": 0.5})
    request = Request(title="Oil", text="Crude oil prices", exclude="olive")
    assert tailor(ranked, TitleIndex(ranked["title"]), [request], encoder).rows() == [("Crude oil", 0.5, "Oil")]
