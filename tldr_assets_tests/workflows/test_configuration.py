import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tldr_assets import SettingsError, Workflow
from tldr_assets.cli import main
from tldr_assets.settings.kafka import KafkaAccess


def write(folder, text):
    (folder / "job").mkdir(parents=True)
    (folder / "job" / "workflow.yaml").write_text(text if isinstance(text, str) else json.dumps(text))


def ends(name):
    return {
        "source": {"type": "fs", "input_path": f"{name}.csv"},
        "destination": {"type": "fs", "output_path": f"{name}.json"},
    }


def test_inline_overrides_the_users_file_which_overrides_the_systems(clx_folders):
    def paths(workflow):
        return workflow.source["input_path"], workflow.destination["output_path"]

    write(clx_folders[0], ends("system") | {"level": 1, "site": "007"})
    assert paths(Workflow("job")) == ("system.csv", "system.json")
    write(clx_folders[1], {"source": ends("user")["source"], "level": 2})
    job = Workflow("job")
    assert paths(job) == ("user.csv", "system.json")
    assert (job.level, job.site) == (2, "007")
    assert paths(Workflow("job", destination=ends("inline")["destination"])) == ("user.csv", "inline.json")
    job.set_destination(ends("later")["destination"])
    assert paths(job) == ("user.csv", "later.json")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"type": "fs", "input_pth": "a.csv"}, "input_pth is not a known key; did you mean input_path"),
        ({"type": "kafak"}, "did you mean kafka"),
        ({"type": "kafka", "kafka_brokers": "b:1", "group_id": "g"}, "consumer_kafka_topics is missing"),
    ],
)
def test_a_mistyped_key_suggests_the_right_one(configured, source, message):
    with pytest.raises(SettingsError, match=message):
        configured(source, ends("a")["destination"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nsorce:\n  type: fs", r"workflow.yaml, line 2: sorce is not a known key; did you mean source"),
        ("destination:\n  type: dask_fs", "line 2: The destination needs a `type`, one of fs, kafka"),
        ("run_workflow: 1", "can't have an option named run_workflow"),
    ],
)
def test_a_fault_in_the_file_is_named(clx_folders, text, message):
    write(clx_folders[1], text)
    with pytest.raises(SettingsError, match=message):
        Workflow("job")


def test_the_file_builds_no_python_objects(clx_folders):
    write(clx_folders[1], "made: !!python/object/apply:os.mkdir [made]")
    assert Workflow("job").made == ["made"]
    assert not Path("made").exists()


def test_the_command_needs_no_project(clx_folders):
    write(clx_folders[0], ends("a") | {"code": "twice.py"})
    code = "from tldr_assets import Workflow\nclass Twice(Workflow):\n    def workflow(self, frame): return frame * 2"
    (clx_folders[0] / "job" / "twice.py").write_text(code)
    Path("a.csv").write_text("n\n21\n")
    assert CliRunner().invoke(main, ["workflow", "run", "job"]).output == "job read 1 row and wrote 1.\n"
    assert Path("a.json").read_text() == '{"n":42}\n'
    assert "There is no workflow other" in CliRunner().invoke(main, ["workflow", "run", "other"]).output


def test_a_password_is_encrypted_unless_told_otherwise():
    from tldr_assets.kafka.connection import security_options

    def protocol(**keys):
        return security_options(KafkaAccess(**keys), Path())["security.protocol"]

    login = {"sasl_username": "desk", "sasl_password": "secret"}
    assert [protocol(), protocol(tls=True), protocol(**login)] == ["PLAINTEXT", "SSL", "SASL_SSL"]
    assert protocol(**login, tls=False) == "SASL_PLAINTEXT"
