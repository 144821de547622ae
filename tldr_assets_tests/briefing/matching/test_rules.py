import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.matching.rules import Rules
from tldr_assets_tests.frames import articles


@pytest.mark.parametrize(
    ("term", "having", "lacking"),
    [
        ("oil", "OIL-rich", "turmoil, oily"),
        ("US", "the US's envoy", "tell us, USA"),
        ("central bank", "Central\n  Bank", "central banker"),
        ("C++", "in C++, mostly", "in C, or ObjC++"),
        ("a.b", "see a.b.", "see axb"),
        ("(beta", "Orvo (beta)", "Orvo beta"),
        ("нефть", "Нефть дорожает", "Роснефть"),
        ("石油", "中国石油价格", "石头和油"),
        ("AI", "使用AI技术", "AIR"),
        ("café", "cafe\u0301 society", "cafés"),
        ("o'neil", "O’Neil", "O’Neill"),
    ],
)
def test_a_term_matches_as_whole_words_of_plain_text(term, having, lacking):
    rules = Rules(articles(having, lacking))
    assert rules.blocked_by([term], []).tolist() == [None, f"lacks the required “{term}”"]
    assert rules.blocked_by([], [term]).tolist() == [f"has the excluded “{term}”", None]


def test_every_required_term_is_needed_and_any_excluded_one_blocks():
    rules = Rules(articles({"title": "Oil", "text": "and gas"}, "oil", "oil and gas and coal"))
    assert rules.blocked_by(["oil", "gas"], ["peat", "coal"]).tolist() == [
        None,
        "lacks the required “gas”",
        "has the excluded “coal”",
    ]


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12))
def test_any_term_finds_itself(term):
    assert Rules(articles(f"before {term} after")).blocked_by([term], []).tolist() == [None]
