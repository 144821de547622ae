import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets import NotFoundError, SettingsError
from tldr_assets.project import editing
from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project
from tldr_assets.settings.readers import Reader
from tldr_assets.settings.reference import KnownName


def new_project(folder):
    create_project(folder)
    return Project(folder)


def test_requests_are_added_replaced_and_removed_and_comments_stay(tmp_path):
    project = new_project(tmp_path)
    editing.put_readers(
        project, [Reader(name="ME", email="me@example.org", requests=[{"title": "Energy", "text": "Coal"}, "Tin"])]
    )
    (reader,) = Project(tmp_path).roster.readers
    assert (reader.name, reader.email, [request.text for request in reader.requests]) == (
        "me",
        "me@example.org",
        ["Coal", "Tin"],
    )
    assert "# Each reader gets one report a day" in (tmp_path / "readers.yaml").read_text()

    editing.remove_reader(project, "me", "Energy")
    assert [request.title for request in Project(tmp_path).roster.readers[0].requests] == ["Tin"]
    editing.remove_reader(project, "me")
    with pytest.raises(NotFoundError):
        editing.remove_reader(project, "me")


@given(
    st.sampled_from(["null", "NO", "007", "a: b", "# c", "- d", "~"])
    | st.text(min_size=1).filter(lambda text: text == text.strip())
)
def test_any_text_comes_back_as_it_went_in(tmp_path_factory, text):
    project = new_project(tmp_path_factory.mktemp("edit"))
    editing.put_readers(project, [reader := Reader(name="kim", requests=[{"title": text, "text": text}])])
    assert project.roster.readers[-1] == reader


def test_a_setting_joins_the_commented_template(tmp_path):
    editing.add_to_setting(new_project(tmp_path), "feeds", [{"url": "https://example.org/feed"}])
    assert len(Project(tmp_path).settings.feeds) == 1
    assert "# neighbours: 10" in (tmp_path / "tldr.yaml").read_text()


def test_names_merge_and_a_removed_name_takes_its_links_along(tmp_path):
    project = new_project(tmp_path)
    editing.put_names(project, [KnownName(name="Orvo", type="ORG", links=["Mira"]), KnownName(name="Mira")])
    editing.put_names(project, [KnownName(name="Orvo", type="ORG", aliases=["Orvo Ltd"])])
    with pytest.raises(SettingsError, match="Nobody is no entry's name"):
        editing.put_names(project, [KnownName(name="Orvo", type="ORG", links=["Nobody"])])
    editing.remove_name(project, "Mira", "NAME")
    assert project.known_names == (KnownName(name="Orvo", type="ORG", aliases=["Orvo Ltd"]),)


def test_the_last_section_can_be_uncommented_after_settings_are_added(tmp_path):
    project, path = new_project(tmp_path), tmp_path / "tldr.yaml"
    editing.add_to_setting(project, "feeds", [{"url": "https://example.org/feed"}])
    editing.add_to_setting(project, "folders", [{"path": "cuttings"}])
    path.write_text(path.read_text().replace("# hosts: []", "hosts: [news.example.org]"))
    settings = Project(tmp_path).settings
    assert (list(settings.site.hosts), len(settings.feeds), len(settings.folders)) == (["news.example.org"], 1, 1)


def test_lists_that_an_edit_leaves_or_lengthens_keep_their_comments(tmp_path):
    written = "names:\n  - name: Orvo\n    type: ORG\n    aliases:\n      - OS  # the ticker\n"
    (tmp_path / "reference.yaml").write_text(written)
    editing.put_names(new_project(tmp_path), [KnownName(name="Orvo", type="ORG", aliases=["Orvo Inc"])])
    assert (tmp_path / "reference.yaml").read_text() == written + "      - Orvo Inc\n"
