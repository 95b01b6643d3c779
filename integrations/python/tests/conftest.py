import os
from pathlib import Path

import pytest

from flinders_oracle import Machine

# The check runs these tests from a copy outside the repository.
REPOSITORY = Path(os.environ.get("FLINDERS_REPOSITORY") or Path(__file__).parents[3])


@pytest.fixture(autouse=True)
def in_fixtures(monkeypatch):
    monkeypatch.chdir(REPOSITORY / "crates/flinders-oracle/tests/fixtures")


@pytest.fixture
def game(in_fixtures):
    return Machine.open("game.exe", "symbol_addrs.txt")


@pytest.fixture
def guide():
    return (REPOSITORY / "docs/python.md").read_text(encoding="utf-8")
