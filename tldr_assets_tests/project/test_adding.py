import pytest

from tldr_assets.project.adding import add_files
from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project


@pytest.mark.parametrize(
    ("edit", "record", "readers"),
    [
        ("Energy", "# user: Kim\nDams.", ["Kim"]),
        ("Power", "# user: Kim\nDams.", ["me", "Kim"]),
        ("Energy", "# user: me\nDams.\n---\n# user: Kim\nDams.", ["me", "Kim"]),
        ("Energy", "# title: Dam opens\nIt opened.", ["me"]),
    ],
)
def test_opentldrs_users_replace_the_example_reader_unless_it_is_in_use(tmp_path, edit, record, readers):
    create_project(home := tmp_path / "project")
    (home / "readers.yaml").write_text((home / "readers.yaml").read_text().replace("Energy", edit))
    (tmp_path / "a.txt").write_text(record)
    add_files(Project(home), str(tmp_path / "a.txt"))
    assert [reader.name for reader in Project(home).roster.readers] == readers
