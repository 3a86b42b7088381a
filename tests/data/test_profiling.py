"""The profile on disk: quick to use, and never out of date."""

import os
import subprocess
import sys

import pytest

from hamlet_core.data.profiling import cached_profile, profile_table
from hamlet_core.knowledge.profile import DataRequest

TABLE = "x,y\n1,a\n2,b\n3,a\n4,b\n"


@pytest.fixture
def asked(save):
    return DataRequest(save(TABLE), "y")


def test_a_profile_is_kept_for_each_request(asked):
    assert cached_profile(asked) is None
    assert profile_table(asked) == cached_profile(asked)
    assert cached_profile(asked._replace(categorical=frozenset({"x"}))) is None


def test_a_change_is_noticed_though_size_and_time_are_the_same(asked, load):
    before = asked.path.stat()
    assert profile_table(asked).columns[0].missing == 0
    asked.path.write_text(TABLE.replace("2", "?"))
    os.utime(asked.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert profile_table(asked).columns[0].missing == 1
    asked.path.write_text(TABLE.replace("2", "7"))
    assert load(asked.path).X.ravel().tolist() == [1, 7, 3, 4]


def test_a_damaged_or_unwritable_cache_costs_only_time(asked, tmp_path, monkeypatch):
    monkeypatch.setenv("HAMLET_CACHE_DIR", str(tmp_path / "cache"))
    profile = profile_table(asked)
    (entry,) = (tmp_path / "cache" / "profiles").iterdir()
    entry.write_text(entry.read_text().replace("[4,", "[5,"))
    assert cached_profile(asked) is None
    monkeypatch.setenv("HAMLET_CACHE_DIR", str(entry))
    assert profile_table(asked) == profile


def test_check_imports_no_table_library_once_the_profile_is_kept(example, hamletc):
    assert hamletc("check", example).status == 0
    program = "import sys; from hamlet_core.cli.main import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, "check", example], capture_output=True, text=True, check=True)
    assert "hamlet_core.data.profiling" in done.stdout.split()
    assert {"clevercsv", "duckdb", "numpy", "pandas"}.isdisjoint(done.stdout.split())
