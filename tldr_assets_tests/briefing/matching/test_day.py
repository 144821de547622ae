from datetime import timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tldr_assets.briefing.embed import embed_articles
from tldr_assets.briefing.matching import embed_requests, match_day
from tldr_assets.briefing.names import find_mentions
from tldr_assets.briefing.reference import reference_table
from tldr_assets.briefing.terms import article_terms
from tldr_assets.settings.matching import MatchingSettings
from tldr_assets.settings.reference import KnownName
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets_tests.frames import DAY, articles, frame

OIL = "Crude oil prices rose after OPEC agreed to cut production."
ON_OIL = "Crude oil prices, production and OPEC decisions."
OTHER_NEWS = [
    "The city library will open on Sundays from April.",
    "A rare orchid has flowered at the botanical garden.",
    "Teachers voted to accept a new pay offer.",
    "The opera house announced its autumn season.",
    "Astronomers found a planet circling a nearby star.",
    "A bakery was fined for mislabelling its bread.",
    "The bridge will close for repairs next week.",
    "Doctors reported fewer cases of measles this winter.",
    "A novelist's lost manuscript was sold at auction.",
    "Parliament delayed a vote on the housing bill.",
    "Heavy snow shut the mountain pass overnight.",
    "A museum returned two statues to their owners.",
]
ORVO = {
    "name": "Orvo Systems",
    "type": "ORG",
    "aliases": ["OSY"],
    "links": [{"to": "Mira Castellan", "type": "led by"}, {"to": "Norland", "type": "based in"}],
}
KNOWN = [ORVO, {"name": "Mira Castellan", "type": "PERSON"}, {"name": "Norland", "type": "GPE"}]
RESIGNS = "Mira Castellan resigned on Monday, citing her health."


def asking(*requests):
    given = [{"text": request} if isinstance(request, str) else request for request in requests]
    rows = [{"reader": "ana", "request": f"r{at}"} | row for at, row in enumerate(given)]
    return frame(REQUESTS, rows).drop("vector")


@pytest.fixture(scope="module")
def match(encoder):
    def match(requests, news, *, earlier=(), known=(), rated=(), also=(), **chosen):
        old = articles(*(text for text, _ in rated))
        ratings = embed_articles(old, encoder, EMBEDDINGS.empty()).hstack(article_terms(old)["terms", "counts"])
        kinds = pl.Series([kind for _, kind in rated], dtype=pl.String)
        window = articles(*news, *({"text": text, "day": DAY - timedelta(1)} for text in earlier))
        content = window.filter(day=DAY)
        reference = reference_table([KnownName.model_validate(name) for name in known])
        return match_day(
            DAY,
            requests=REQUESTS.conform(embed_requests(asking(*requests), encoder)),
            content=content,
            mentions=find_mentions(content, reference),
            embeddings=embed_articles(window, encoder, EMBEDDINGS.empty()),
            terms=article_terms(window),
            reference=reference,
            ratings=ratings.with_columns(reader=pl.lit("ana"), request=pl.lit("r0"), kind=kinds),
            settings=MatchingSettings(**chosen),
            also=also,
        )

    return match


def relevant(matches):
    return matches.filter("relevant")["content_id"].to_list()


@pytest.mark.parametrize("others", [0, 4, 12])
@pytest.mark.parametrize("earlier", [[], OTHER_NEWS])
def test_the_answer_is_found_on_a_day_of_any_size(match, others, earlier):
    assert relevant(match([ON_OIL], [OIL, *OTHER_NEWS[:others]], earlier=earlier)) == ["c000"]


@pytest.mark.parametrize("size", [1, 5, 12])
@pytest.mark.parametrize("earlier", [[], [OIL]])
def test_a_quiet_day_has_its_ten_best_and_nothing_relevant(match, size, earlier):
    matches = match([ON_OIL], OTHER_NEWS[:size], earlier=earlier)
    assert (matches.height, relevant(matches)) == (min(size, 10), [])


def test_a_day_of_nothing_but_answers_keeps_them_all(match):
    news = [f"Crude oil prices rose {cents} cents as OPEC cut production." for cents in range(15)]
    assert len(relevant(match([ON_OIL], news))) == 15


@pytest.mark.parametrize(
    "request_",
    [
        "I run a small library and would like to be kept informed about anything to do with crude oil. Thanks!",
        {"request": "Oil", "text": "Prices and production"},
        {"request": "Oil", "text": ""},
        {"request": "For the library board", "text": ON_OIL},
    ],
)
def test_the_same_wish_in_other_forms_finds_the_same_article(match, request_):
    assert relevant(match([request_], [OIL, *OTHER_NEWS])) == ["c000"]


def test_a_broad_request_finds_what_never_uses_its_word(match):
    matches = match(["Sport"], ["United won the football cup final after the players went to penalties.", *OTHER_NEWS])
    assert matches.filter("relevant").select("content_id", "why").rows() == [
        ("c000", "Close in meaning to your request, though in other words.")
    ]


def test_a_topic_in_a_place_needs_both(match):
    news = [
        "A small earthquake rattled windows in the north of Ireland on Tuesday.",
        "Rescuers searched collapsed homes in central Chile after an earthquake killed nine.",
        "Voters in Ireland chose a former judge as their next president.",
        *OTHER_NEWS,
    ]
    assert relevant(match(["Earthquakes in Ireland"], news)) == ["c000"]


def test_earlier_answers_lift_an_article_that_is_like_them(match):
    news = ["Brent futures climbed as Riyadh trimmed its barrels.", *OTHER_NEWS]
    earlier = [f"{OIL} Brent futures climbed {cents} cents as Riyadh trimmed its barrels." for cents in (5, 9)]
    with_feedback, without = (match([ON_OIL], news, earlier=earlier, feedback_weight=weight) for weight in (1, 0))
    assert with_feedback["score"][0] > without["score"][0] + 0.2


def test_reprints_score_alike_and_do_not_vouch_for_each_other(match):
    once, thrice = (match([ON_OIL], [OIL] * copies + OTHER_NEWS[:3]) for copies in (1, 3))
    assert thrice["score"].to_list()[:3] == [once["score"][0]] * 3


def test_why_gives_the_readers_own_spelling(match):
    assert match(["OPEC cutting production"], [OIL])["why"].item() == "Mentions “OPEC”, “cutting” and “production”."


def test_a_blocked_article_is_kept_with_its_rule_and_crowds_out_no_other(match):
    matches = match([{"text": ON_OIL, "exclude": ["opec"]}], [OIL, *OTHER_NEWS])
    assert matches.select("relevant", "blocked_by").row(0) == (False, "has the excluded “opec”")
    assert matches["margin"][0] > 0
    assert matches["blocked_by"].null_count() == 10


def test_a_linked_name_makes_an_article_relevant_and_the_path_is_given(match):
    news = [RESIGNS, *OTHER_NEWS]
    assert match(["Orvo Systems"], news, known=KNOWN).filter("relevant").select("content_id", "why").rows() == [
        ("c000", "Names Mira Castellan (Orvo Systems → led by → Mira Castellan).")
    ]
    assert relevant(match(["Orvo Systems"], news, known=KNOWN, graph_hops=0)) == []


def test_an_alias_is_as_good_as_the_name(match):
    assert relevant(match(["Orvo Systems"], ["Shares in OSY fell sharply.", *OTHER_NEWS], known=KNOWN)) == ["c000"]


@pytest.mark.parametrize("text", ["Orvo Systems", "Oil production in Norland"])
def test_a_place_does_not_bring_in_all_its_news(match, text):
    assert relevant(match([text], ["Norland won the rowing final.", *OTHER_NEWS], known=KNOWN)) == []


def test_a_hub_says_little_about_each_of_its_links(match):
    boards = [{"name": f"Trust {number}", "links": ["Mira Castellan"]} for number in range(40)]
    assert relevant(match(["Orvo Systems"], [RESIGNS, *OTHER_NEWS], known=KNOWN + boards)) == []


def test_a_person_asked_for_by_full_name_needs_no_reference(match):
    text = "Keep me posted on social news about my friends Daniel Okafor or Maria Lindqvist."
    news = ["Mr Daniel Okafor was found hoarding bread in his flat.", *OTHER_NEWS]
    assert match([text], news).filter("relevant")["why"].to_list() == ["Names Daniel Okafor."]


@pytest.mark.parametrize(("requests", "news"), [([], [OIL]), ([ON_OIL], [])])
def test_no_requests_or_no_articles_give_a_typed_empty_table(match, requests, news):
    assert_frame_equal(match(requests, news, earlier=[OIL]), MATCHES.empty())


@pytest.mark.parametrize("requests", [["the"], ["?!", ON_OIL], [ON_OIL, "the"]])
@pytest.mark.parametrize("news", [["the"], ["...", OIL]])
def test_texts_without_words_still_get_scores(match, requests, news):
    matches = match(requests, news)
    assert matches.height == len(requests) * len(news)
    assert matches["score"].is_finite().all()


@settings(max_examples=10)
@given(st.lists(st.sampled_from([*OTHER_NEWS, "Orvo Systems", "Sport"]) | st.text(max_size=30), max_size=5))
def test_a_request_is_unaffected_by_the_others(match, others):
    news = [OIL, RESIGNS, *OTHER_NEWS]
    together = match([ON_OIL, *others], news, known=KNOWN).filter(request="r0")
    assert_frame_equal(together, match([ON_OIL], news, known=KNOWN), check_exact=True)


def test_each_distinct_text_is_encoded_once(encoder):
    class Counting:
        identity = "counting"

        def encode(self, texts):
            seen.extend(texts)
            return encoder.encode(texts)

    seen = []
    week = pl.concat(asking(ON_OIL, "oil").with_columns(day=DAY + timedelta(days)) for days in range(7))
    assert REQUESTS.conform(embed_requests(week, Counting())).height == 14
    assert len(seen) == len(set(seen))


def test_one_item_answers_a_list_and_a_sections_title_does_not_widen_it(match):
    news = [
        "A wildfire burned forty homes in the hills.",
        "An explosion at a factory killed nine workers.",
        "Three people were injured in a stabbing.",
        *OTHER_NEWS,
    ]
    assert relevant(match([{"request": "Disasters", "text": "Earthquakes, floods and wildfires."}], news)) == ["c000"]


def test_one_sport_does_not_bring_in_the_others(match):
    news = ["Rovers won the football cup.", "Tova Rask won her tennis match to reach the final.", *OTHER_NEWS]
    assert relevant(match(["Football"], news)) == ["c000"]


def test_a_matter_between_two_parties_needs_both_in_any_form(match):
    news = [
        "Israeli jets struck Iranian missile sites overnight.",
        "The trade conflict between Japan and the United States deepened.",
        *OTHER_NEWS,
    ]
    found = match(["The conflict between Israel and Iran"], news).filter("relevant")
    assert found["content_id", "why"].rows() == [("c000", "Mentions “Israel” and “Iran”.")]


@pytest.mark.parametrize("text", ["News about Orvo Systems, our supplier.", "Our supplier Orvo Systems"])
def test_saying_what_a_name_is_to_you_keeps_its_links(match, text):
    assert relevant(match([text], [RESIGNS, *OTHER_NEWS], known=KNOWN)) == ["c000"]


def test_a_story_fits_its_subject_better_than_a_name_that_it_mentions(match):
    news = [f"Mira Castellan of Orvo Systems saw it coming. {OIL}", *OTHER_NEWS]
    with_names, without = (match(["OSY"], news, known=KNOWN, graph_weight=weight)["margin"][0] for weight in (1, 0))
    assert without < 0 < with_names < match([ON_OIL], news)["margin"][0]


def test_useful_articles_bring_in_their_like_and_say_so(match):
    news = ["Brent futures climbed as Riyadh trimmed its barrels.", *OTHER_NEWS]
    rated = [("Brent futures slid as Riyadh shipped more barrels.", "useful")]
    assert relevant(match([ON_OIL], news)) == []
    taught = match([ON_OIL], news, rated=rated)
    assert taught.filter("relevant")["content_id", "why"].rows() == [
        ("c000", "Like articles that you rated or opened.")
    ]


def test_unwanted_articles_take_their_like_away_and_leave_the_rest(match):
    news = [OIL, "Crude palm oil prices fell as Malaysian plantations raised their harvest.", *OTHER_NEWS]
    rated = [("Crude palm oil prices rose as Malaysian plantations reported a poor harvest.", "not_relevant")]
    assert relevant(match([ON_OIL], news)) == ["c000", "c001"]
    assert relevant(match([ON_OIL], news, rated=rated)) == ["c000"]


BARRELS = [
    ("Brent slid as Riyadh shipped more barrels.", "useful"),
    ("Norland will pump fewer barrels from its northern field.", "useful"),
    ("Refiners bought two million barrels from the reserve.", "useful"),
    ("A pipeline leak cost Sudland thousands of barrels.", "useful"),
    ("Palm oil prices rose on a poor harvest.", "not_relevant"),
]


def test_ratings_also_learn_from_the_unrated_articles_that_clearly_answer(match):
    news = ["Tankers loaded at the Skarv terminal.", *OTHER_NEWS]
    about_oil = [f"OPEC crude oil: tankers loaded {n} barrels at the Skarv terminal." for n in ("few", "more", "no")]
    about_art = [f"Art show: tankers loaded {n} paintings at the Skarv terminal." for n in ("few", "more", "no")]

    after_oil, after_art = (
        match([ON_OIL], news, earlier=earlier, rated=BARRELS, also=["c000"], feedback_weight=0)["margin"][0]
        for earlier in (about_oil, about_art)
    )
    assert after_oil > after_art + 0.05


def test_ratings_find_nothing_on_a_day_with_no_answer(match):
    assert relevant(match([ON_OIL], OTHER_NEWS, rated=BARRELS)) == []
    wordless = match([ON_OIL], ["It is what it is.", OIL], rated=[*BARRELS, ("So it was.", "not_relevant")])
    assert relevant(wordless) == ["c001"]


def test_one_requests_ratings_leave_another_request_alone(match):
    news = [OIL, *OTHER_NEWS]
    rated, unrated = (match([ON_OIL, "Teachers' pay"], news, earlier=[OIL], rated=given) for given in (BARRELS, []))
    assert rated.filter(request="r1").equals(unrated.filter(request="r1"))
    assert not rated.filter(request="r0").equals(unrated.filter(request="r0"))


def test_known_news_goes_last_but_is_not_hidden(match):
    news = [OIL, "Norland began crude oil production at the Skarv field.", *OTHER_NEWS]
    for rated, order in ([], ["c000", "c001"]), ([(OIL, "already_knew")], ["c001", "c000"]):
        assert relevant(match([ON_OIL], news, rated=rated).sort("score", descending=True)) == order


def test_an_outline_of_many_aspects_is_answered_by_an_article_on_one_of_them(match):
    outline = (
        "The copper business from mine to market: strikes at smelters, producers' price changes, "
        "output statistics, warehouse stocks and new mining projects."
    )
    news = ["Workers went on strike at a copper smelter in Zambia on Monday.", *OTHER_NEWS]
    assert relevant(match([outline], news)) == relevant(match(["Copper"], news)) != []


def test_the_cut_is_lower_for_a_subject_that_much_of_the_news_is_about(match):
    def cut(news):
        best = match([ON_OIL], news).row(0, named=True)
        return best["score"] - best["margin"]

    oil = [f"Crude oil production in {land} fell as OPEC weighed prices." for land in ("Iraq", "Libya", "Gabon")]
    more = [text.replace("fell", verb) for text in oil for verb in ("rose", "held", "slid", "grew", "dipped")]
    assert cut([OIL, *oil, *more, *OTHER_NEWS]) < 0.8 * cut([OIL, *oil, *OTHER_NEWS])


@pytest.mark.parametrize(("asked", "written", "same"), [("COVID19", "COVID-19", True), ("H5N1", "H1N5", False)])
def test_a_word_parts_from_its_number_but_a_code_stays_whole(asked, written, same):
    first, second = article_terms(articles(asked, written))["terms"].to_list()
    assert (set(first) == set(second)) == same


def test_a_known_request_is_not_encoded_again_and_an_edited_one_is(encoder):
    def embedded(texts, encoder, known=None):
        return REQUESTS.conform(embed_requests(asking(*texts), encoder, known))

    known = embedded([ON_OIL, "Sport"], encoder)
    assert_frame_equal(embedded([ON_OIL, "Sport"], None, known), known, check_exact=True)
    assert_frame_equal(embedded([ON_OIL, "Chess"], encoder, known), embedded([ON_OIL, "Chess"], encoder))
