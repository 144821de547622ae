import pytest

from tldr_assets.workflows import configuration


@pytest.fixture(autouse=True)
def clx_folders(tmp_path, monkeypatch):
    """Stand-ins for /etc/clx and ~/.config/clx, and a working folder of the test's own."""
    system, user = tmp_path / "etc" / "clx", tmp_path / "user" / ".config" / "clx"
    monkeypatch.setattr(configuration, "SYSTEM_FOLDER", system)
    monkeypatch.setattr(configuration, "user_folder", lambda: user)
    monkeypatch.chdir(tmp_path)
    return system, user


@pytest.fixture(params=["inline", "workflow.yaml"])
def configured(request, clx_folders):
    """Makes a workflow from a source and a destination, in each of the two ways."""
    import yaml

    from tldr_assets import Workflow

    def make(source, destination, kind=Workflow):
        if request.param == "inline":
            return kind("job", source, destination)
        (folder := clx_folders[1] / "job").mkdir(parents=True, exist_ok=True)
        (folder / "workflow.yaml").write_text(yaml.safe_dump({"source": source, "destination": destination}))
        return kind("job")

    return make
