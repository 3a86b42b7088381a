import shutil
from pathlib import Path

import pytest


@pytest.fixture
def penguins(example):
    """An open conflict, and a table with gaps that no rule speaks of, so that a search has something to recommend."""
    return shutil.copy(Path(__file__).with_name("penguins.hamlet"), example)
