import polars as pl

from tldr_assets.gaps.articles import find_other_pages, only_articles, wikipedia_links
from tldr_assets.sources.wikimedia.sitelinks import SITELINKS


def articles(*rows):
    links = wikipedia_links(pl.DataFrame([(*row, False) for row in rows], SITELINKS, orient="row"))
    return sorted(only_articles(links, find_other_pages(links.lazy())).rows())


def test_only_wikipedias_count_and_their_codes_are_hyphenated():
    sites = ["enwiki", "zh_min_nanwiki", "be_x_oldwiki", "commonswiki", "enwikiquote", "specieswiki", "wikidatawiki"]
    assert [wiki for _, wiki, _ in articles(*((1, site, "Oak") for site in sites))] == ["be-tarask", "en", "zh-min-nan"]


def test_a_colon_does_not_make_a_namespace_nor_does_a_category_on_commons():
    titles = ["2001: A Space Odyssey", "Mission:Impossible", "Portal: Still Alive", "Anexo:Países"]
    rows = [(item, "eswiki", title) for item, title in enumerate(titles)]
    assert [title for *_, title in articles(*rows, (1, "commonswiki", "Category:Mission"))] == titles


def test_a_wikis_own_namespaces_are_learnt_from_the_dump():
    assert articles(
        (1, "enwiki", "Category:Birds"),
        (1, "swwiki", "Jamii:Ndege"),
        (2, "swwiki", "Jamii:Only here"),
        (3, "enwiki", "Mercury (disambiguation)"),
        (3, "swwiki", "Zebaki"),
        (5296, "enwiki", "Main Page"),
        (4, "swwiki", "Ndege"),
        (4, "dewiki", "Wikipedia:Mislinked"),
    ) == [(4, "sw", "Ndege")]
