"""Fixtures for an incident file, and for what the command says is in it."""

import pytest


@pytest.fixture
def file(tmp_path):
    return tmp_path / "incidents.db"


@pytest.fixture
def record(logtui, file):
    """Runs the command with the incident file and some more arguments, which must succeed, and gives its output."""

    def run(*arguments):
        result = logtui("--incidents", file, *arguments)
        assert (result.status, result.err) == (0, "")
        return result.out

    return run


@pytest.fixture
def incidents(analysis_of, file):
    """Gives the file's incidents by cause."""
    return lambda *flags: {each["cause"]: each for each in analysis_of("--incidents", file, *flags)["incidents"]}


@pytest.fixture
def counts(incidents):
    return lambda *flags: {cause: each["count"] for cause, each in incidents(*flags).items()}
