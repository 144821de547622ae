import json
from datetime import date

import pytest

from tldr_assets.project.adding import add_files
from tldr_assets.project.collecting import collect_files
from tldr_assets.project.evaluation import read_keys
from tldr_assets.project.feedback import read_feedback
from tldr_assets.project.folder import Project

EDGE = {"type": "In", "text": "Based there", "connection": {"start": "a", "relation": "edges", "end": "b"}}
NODES = [{"uid": "a", "type": "ORG", "text": "Acme"}, {"uid": "b", "type": "GPE", "text": "Oslo"}]
REPOSITORY = {
    "content/a.txt": "# title: Dam opens\n# date: 03/02/2026\n# source: Gazette\nAcme opened a dam on the river.\n"
    "---\n# title: Rovers win\n# date: 3-4-26\nRovers won the football cup.",
    "content/b.json": json.dumps({"Content": [{"title": "Dam leaks", "text": "The dam leaks.", "date": "2026-03-05"}]}),
    "request/a.txt": "# title: Water\n# user: Kim\n# email: kim@example.org\nDams and rivers.",
    "evalkey/eval_request1_content1.txt": "# request: Water\n# content: Dam opens\n# score: .8\nAcme's dam opened.",
    "all.json": json.dumps({"Feedback": [{"score": 0.9}], "User": [{"name": "Lee"}], "ReferenceNode": NODES}),
    "LICENSE": "Terms.",
}
ACME_IN_OSLO = {("Acme", "ORG"): [("Oslo", "In", "Based there")], ("Oslo", "GPE"): []}


@pytest.fixture
def add(home, tmp_path):
    def add(files):
        for name, text in files.items():
            (path := tmp_path / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return "\n".join(add_files(Project(home.path), str(tmp_path / "repo")))

    return add


def knowledge(home):
    names = Project(home.path).known_names
    return {(each.name, each.type): [(link.to, link.type, link.text) for link in each.links] for each in names}


def test_adding_a_data_folder_is_the_whole_migration(home, add):
    assert "Refused" not in add(REPOSITORY)
    assert "Refused" not in home.call("run")
    days = dict(home.load("content")["title", "day"].rows())
    assert days == {"Dam opens": date(2026, 3, 2), "Rovers win": date(2026, 3, 4), "Dam leaks": date(2026, 3, 5)}
    assert "Acme opened a dam" in "".join(home.load("report_entries").filter(reader="Kim", request="Water")["summary"])
    project = Project(home.path)
    assert [(each.name, each.email) for each in project.roster.readers[1:]] == [
        ("Lee", None),
        ("Kim", "kim@example.org"),
    ]
    assert [(key["request"], key["article"], key["score"]) for key in read_keys(project)] == [
        ("Water", "Dam opens", 0.8)
    ]
    assert [entry["score"] for entry in read_feedback(project)] == [0.9]


def test_adding_again_changes_nothing_and_keeps_the_users_edits(home, add):
    add(REPOSITORY)
    readers = home.path / "readers.yaml"
    readers.write_text(readers.read_text().replace("Dams and rivers.", "Dams only."))

    def files():
        return {path: path.read_bytes() for path in home.path.rglob("*") if path.suffix in (".yaml", ".json")}

    before = files()
    add(REPOSITORY)
    assert files() == before


@pytest.mark.parametrize(
    "files",
    [
        {
            "entities.csv": "Note,Type,Text,Meta\n,ORG,Acme,\n,GPE,Oslo,\n",
            "b.csv": "to,from,type,text\nOslo,Acme,In,Based there",
        },
        {"a.json": json.dumps({"ReferenceEdge": [EDGE], "ReferenceNode": NODES})},
        {
            "a.cql": 'CREATE (n:ReferenceNode {type:"ORG", text:"Acme"}); // a note; really\n'
            "create (n:ReferenceNode {text: 'Oslo', type: 'GPE'});\n"
            'MATCH (a:ReferenceNode {text:"Acme"}) MATCH(b:ReferenceNode) WHERE b.text = "Oslo"\n'
            'CREATE (b)<-[x:REFERENCE_EDGE {type:"In", text:"Based there"}]-(a);'
        },
        {
            "a.csv": "Type,Text,Meta\nORG,Acme,{}\nGPE,Oslo,{}\n",
            "b.csv": "from;to;type;text\nAcme;Oslo;In;Based there\n",
        },
        {
            "entities.csv": "a,b,c\nORG,Acme,{}\nGPE,Oslo,{}\n",
            "relationships.csv": "a,b,c,d\nAcme,Oslo,In,Based there\n",
        },
        {
            "reference/a.txt": "# type: ORG\nAcme\n---\n# type: GPE\nOslo",
            "b.csv": "from,to,type,text\nacme,Oslo,In,Based there",
        },
    ],
)
def test_reference_knowledge_is_the_same_in_every_format_and_is_not_content(home, add, files):
    add(files)
    collected = collect_files(Project(home.path))
    assert (knowledge(home), collected.new, collected.refused) == (ACME_IN_OSLO, 0, [])


def test_a_keyword_can_lead_to_a_concept_of_the_same_spelling(home, add):
    add({"k.csv": "keyword,concept,description\ndam,Dam,Names it\n", "c.csv": "from,to,description\nDam,Water,Holds\n"})
    assert knowledge(home) == {
        ("dam", "KEYWORD"): [("Dam (CONCEPT)", "KeywordToConcept", "Names it")],
        ("Dam", "CONCEPT"): [("Water", "ConceptToConcept", "Holds")],
        ("Water", "CONCEPT"): [],
    }


def test_each_bad_record_is_named_and_the_rest_is_taken(home, add):
    printed = add(
        {
            "a.cql": 'CREATE (n:ReferenceNode {type:"ORG", text:"Acme"});\n\nMATCH (n) DETACH DELETE n;',
            "b.csv": "from,to,type,text\nAcme,Bergen,In,\n",
            "c.txt": "# class: Request\n# title: X\n---\n# class: EvalKey\n# request: A\n# content: B\n# score: high",
        }
    )
    for fault in (
        "a.cql, line 3: has 'DETACH",
        "line 2: links 'Bergen'",
        "names no user",
        "line 4: has the score 'high'",
    ):
        assert fault in printed
    assert knowledge(home) == {("Acme", "ORG"): []}


def test_a_repo_config_names_a_folder_beside_it(home, tmp_path):
    (tmp_path / "their-requests").mkdir()
    (tmp_path / "their-requests/a.txt").write_text(REPOSITORY["request/a.txt"])
    (tmp_path / "repo.json").write_text("{'repo_type': 'files', 'path': './their-requests'}")
    add_files(Project(home.path), str(tmp_path / "repo.json"))
    assert Project(home.path).roster.readers[-1].requests[0].title == "Water"
