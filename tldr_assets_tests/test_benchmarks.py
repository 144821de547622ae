"""`python -m benchmarks` still runs. No time is asserted."""

import re
import sys
from dataclasses import replace

import pytest

from benchmarks import __main__ as command
from benchmarks.harness.interfaces import cli

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Peak memory is read as Linux gives it")

TINY = ["--sizes", "usual", "--scale", "0.01"]


def rows(printed):
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in printed.splitlines()[2:]]


def test_features_are_measured_through_each_interface(capsys):
    assert command.main([*TINY, "--features", "feeds", "search"]) == 0
    table = rows(capsys.readouterr().out)
    assert [row[1] for row in table] == ["CLI", "Dagster", "CLI", "Python", "HTTP"]
    assert all(re.fullmatch(r"[\d.]+ s, [1-9][\d,]* MB", row[2]) for row in table)


def test_a_measurement_that_fails_or_does_no_work_is_reported_and_the_rest_go_on(capsys, monkeypatch):
    ways = [cli("no-such-command"), cli("--version"), cli("--help")]
    monkeypatch.setattr(command, "FEATURES", [replace(command.FEATURES[0], ways=ways)])
    assert command.main(TINY) == 1
    printed = capsys.readouterr()
    assert [row[2] == command.FAILED for row in rows(printed.out)] == [True, True, False]
    assert "No such command" in printed.err and "didn't say" in printed.err
