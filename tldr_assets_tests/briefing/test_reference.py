from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from tldr_assets.briefing.reference import ReferenceGraph, reference_table
from tldr_assets.settings.reference import KnownName
from tldr_assets.tables.names import REFERENCE_KNOWLEDGE

NAMES = [
    KnownName(name="Orvo Systems", type="ORG", aliases=["Orvo"], links=[{"to": "Mira Castellan", "type": "led by"}]),
    KnownName(name="Mira Castellan", type="PERSON"),
    KnownName(name="Tessel", type="ORG", links=[{"to": "orvo", "type": "supplies", "text": "Since 2019"}]),
]


def ids(table):
    return dict(table.select("name", "reference_id").iter_rows())


def test_links_point_at_ids_whether_they_use_a_name_or_an_alias():
    table = reference_table(NAMES)
    links = dict(table.select("name", "links").iter_rows())
    assert links["Tessel"] == [{"type": "supplies", "target_id": ids(table)["Orvo Systems"], "text": "Since 2019"}]
    assert links["Mira Castellan"] == []


def test_an_id_outlives_changes_to_aliases_and_other_entries():
    alone = reference_table([KnownName(name="Orvo Systems", type="org")])
    assert ids(alone)["Orvo Systems"] == ids(reference_table(NAMES))["Orvo Systems"]


def test_no_names_make_an_empty_table_that_reaches_nothing():
    table = reference_table([])
    assert table.equals(REFERENCE_KNOWLEDGE.empty())
    assert ReferenceGraph(table).reach("unknown", 2) == {}


def test_a_link_walked_backwards_still_reads_as_it_was_written():
    table = reference_table(NAMES)
    paths = ReferenceGraph(table).reach(ids(table)["Mira Castellan"], 2)
    assert [(path.hops, path.in_words()) for path in paths.values()] == [
        (0, "Mira Castellan"),
        (1, "Orvo Systems → led by → Mira Castellan"),
        (2, "Orvo Systems → led by → Mira Castellan; Tessel → supplies → Orvo Systems"),
    ]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=12), st.integers(0, 4))
def test_paths_are_the_shortest_whatever_the_order_of_rows(edges, max_hops):
    table = reference_table([KnownName(name=f"n{a}", links=[f"n{c}" for b, c in edges if b == a]) for a in range(8)])
    matrix = coo_array(([1] * len(edges), tuple(zip(*edges, strict=True))), shape=(8, 8))
    distances = shortest_path(matrix.toarray(), directed=False, unweighted=True)[0]
    paths = ReferenceGraph(table).reach(ids(table)["n0"], max_hops)
    assert {path.end: path.hops for path in paths.values()} == {
        f"n{at}": hops for at, hops in enumerate(distances) if hops <= max_hops
    }
    assert ReferenceGraph(table.reverse()).reach(ids(table)["n0"], max_hops) == paths
