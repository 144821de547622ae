from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tldr_assets.briefing.names import find_mentions, known_names_in
from tldr_assets.briefing.reference import reference_table
from tldr_assets.settings.reference import KnownName
from tldr_assets.tables.names import MENTIONS
from tldr_assets_tests.frames import articles

NO_REFERENCE = reference_table([])
REFERENCE = reference_table(
    [
        KnownName(name="Orvo Systems", type="ORG", aliases=["Orvo", "奥沃", "Орво"]),
        KnownName(name="Orvo Systems Foundation", type="ORG"),
        KnownName(name="Apple", type="ORG"),
        KnownName(name="United States", type="GPE", aliases=["US"]),
        KnownName(name="Harlow and Finch", type="ORG"),
        KnownName(name="Inés Müller", type="PERSON", aliases=["Müller"]),
        KnownName(name="Müller Dairy", type="ORG", aliases=["Müller"]),
        KnownName(name="Heat pump", type="KEYWORD"),
        KnownName(name="C++", type="PRODUCT"),
    ]
)
NAME_OF = dict(REFERENCE.select("reference_id", "name").iter_rows())


def found(text, title="", reference=NO_REFERENCE):
    return dict(find_mentions(articles({"title": title, "text": text}), reference).select("text", "type").iter_rows())


def known(text, title=""):
    mentions = find_mentions(articles({"title": title, "text": text}), REFERENCE).drop_nulls("reference_id")
    return {written: NAME_OF[key] for written, key in mentions.select("text", "reference_id").iter_rows()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It met Kenyan Foreign Minister Ada Okoro.", {"Kenyan": "NORP", "Ada Okoro": "PERSON"}),
        ("U.S. Secretary of State Ada Okoro left.", {"U.S.": "GPE", "Ada Okoro": "PERSON"}),
        ("Striker Tomas Brel scored. Brel is out until May.", {"Tomas Brel": "PERSON", "Brel": "PERSON"}),
        ("They thanked Mr King and Theresa May.", {"King": "PERSON", "Theresa May": "PERSON"}),
        ("The Bank of Norland and Tessel Inc merged.", {"Bank of Norland": "ORG", "Tessel Inc": "ORG"}),
        ("It told the Food and Drug Administration.", {"Food and Drug Administration": "ORG"}),
        ("A London-based firm hired Ban Ki-moon.", {"London": "GPE", "Ban Ki-moon": "PERSON"}),
        ("Floods hit Quellin, Peru, and the Arvo River.", {"Quellin": "GPE", "Peru": "GPE", "Arvo River": "LOC"}),
        ("He met Élodie O’Neill in Sao Paulo’s port.", {"Élodie O’Neill": "PERSON", "Sao Paulo": "GPE"}),
        ("A Gambian court heard Omar al-Rashid.", {"Gambian": "NORP", "Omar al-Rashid": "PERSON"}),
        ("He fought in World War II with Tomas Brel Jr.", {"World War II": "EVENT", "Tomas Brel Jr": "PERSON"}),
        ("She won the General Election.", {}),
        ("Об этом сообщила Анна Петрова.", {"Анна Петрова": "PERSON"}),
        ("The vote was put off, according to the chairman Ada\nOkoro.", {"Ada Okoro": "PERSON"}),
        ("Prices rose on Monday. However, GDP fell. Analysts shrugged.", {}),
        ("Turkey is dry. Baste the turkey often.", {}),
        ("今日は晴れです。", {}),
    ],
)
def test_the_finder_types_names_by_their_words_and_neighbours(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize("case", [str.upper, str.title])
def test_capitals_in_a_headline_do_not_make_names(case):
    title = case("tessel cuts jobs as japan slows")
    assert found("Demand is weak, Tessel Holdings said.", title) == {
        case("tessel"): "ORG",
        case("japan"): "GPE",
        "Tessel Holdings": "ORG",
    }


def test_a_name_is_counted_across_title_and_text():
    mentions = find_mentions(
        articles({"title": "Peru Votes Again", "text": "Polls in Peru shut. Peru waits."}), REFERENCE
    )
    assert mentions.select("text", "count").rows() == [("Peru", 3)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She left the Orvo Systems Foundation.", {"Orvo Systems Foundation": "Orvo Systems Foundation"}),
        ("Orvo's rival Orvonics grew.", {"Orvo": "Orvo Systems"}),
        ("It sued Orvo. Systems failed.", {"Orvo": "Orvo Systems"}),
        ("Orvo wins; see orvo.example for more.", {"Orvo": "Orvo Systems"}),
        ("Tell us about the U.S. and the US.", {"U.S.": "United States", "US": "United States"}),
        ("He ate an apple.", {}),
        ("Apple pie is back.", {}),
        ("Apple growers expect fewer apples.", {}),
        ("Apple said that sales rose.", {"Apple": "Apple"}),
        ("Shares in Apple fell.", {"Apple": "Apple"}),
        ("They fitted a heat-pump.", {"heat-pump": "Heat pump"}),
        ("It is in C++ and not C.", {"C++": "C++"}),
        ("We met Ines Muller. Müller waved.", {"Ines Muller": "Inés Müller", "Müller": "Inés Müller"}),
        ("At Müller Dairy, or Müller, milk is dear.", {"Müller Dairy": "Müller Dairy", "Müller": "Müller Dairy"}),
        ("据报道奥沃公司上市。", {"奥沃": "Orvo Systems"}),
        ("Компания Орво выросла.", {"Орво": "Orvo Systems"}),
    ],
)
def test_known_names_match_as_whole_words_longest_first(text, expected):
    assert known(text) == expected


def test_an_everyday_word_in_a_headline_needs_the_article_behind_it():
    assert known("Readers write in.", "TELL US ABOUT ORVO") == {"ORVO": "Orvo Systems"}
    assert known("Fruit is dear.", "Frost Ruins Apple Harvest") == {}
    assert known("Shares in Apple fell.", "Frost Ruins APPLE Launch") == {"APPLE": "Apple", "Apple": "Apple"}


def test_a_known_name_keeps_its_type_lends_it_to_a_surname_and_is_not_cut_up():
    reference = reference_table(
        [KnownName(name="Harlow and Finch", type="LAW FIRM"), KnownName(name="Red Oak", type="PERSON")]
    )
    assert found("It hired Harlow and Finch for Red Oak, and Oak won.", reference=reference) == {
        "Harlow and Finch": "LAW FIRM",
        "Red Oak": "PERSON",
        "Oak": "PERSON",
    }


def test_requests_may_be_typed_in_lower_case_except_for_acronyms():
    requests = ["orvo systems and apple, then orvo", "tell us more", "US trade", ""]
    named = [[NAME_OF[key] for key in keys] for keys in known_names_in(requests, REFERENCE)]
    assert named == [["Orvo Systems", "Apple"], [], ["United States"], []]
    assert known_names_in(requests, NO_REFERENCE) == [[]] * 4


def test_no_articles_give_an_empty_table():
    assert find_mentions(articles(), REFERENCE).equals(MENTIONS.empty())


PIECES = (
    "Orvo Systems US U.S. Apple apple of the and & Mr. Minister State Bank May A I de al- - ' ’s , . İ ß 奥沃 \u0301"
)
TEXTS = st.lists(st.sampled_from([*PIECES.split(), "\n", "\n\n"]) | st.text(max_size=3), max_size=25).map(" ".join)


@settings(max_examples=150)
@given(st.lists(st.tuples(TEXTS, TEXTS, st.integers(1, 2)), min_size=1, max_size=3))
def test_mentions_are_as_written_and_depend_on_their_own_article_alone(rows):
    content = articles(*({"title": title, "text": text, "day": date(2025, 3, day)} for title, text, day in rows))
    mentions = find_mentions(content.reverse(), REFERENCE.reverse())
    assert mentions.equals(pl.concat(find_mentions(one, REFERENCE) for one in content.iter_slices(1)))
    for name, title, text in mentions.join(content, on="content_id").select("text", "title", "text_right").rows():
        assert name in " ".join(f"{title} {text}".split())


def test_a_sign_off_and_a_spelled_date_are_not_names():
    text = "Quarterly dividend of five cents, Theresa May told Reuters. Pay May One Record April 3\n REUTER"
    assert set(find_mentions(articles(text), NO_REFERENCE)["text"]) == {"Theresa May", "Reuters"}
