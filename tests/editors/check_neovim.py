"""The plugin in real, headless Neovim. `make test-editors` runs these."""

import os
import subprocess
import sys
from pathlib import Path

from tests.editors.workbench import PATIENCE, ROOT, program


def neovim(script, rules, path):
    """Runs a script of neovim/ beside this file, with the plugin enabled as docs/editors.md says."""
    home = {f"XDG_{kind}_HOME": str(rules.parent / "home") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    command = [program("NVIM_BIN", "nvim"), "--clean", "-n", "--headless"]
    command += ["--cmd", f"lua vim.opt.runtimepath:append([[{ROOT / 'neovim'}]])", rules]
    command += ["-c", f"lua dofile([[{Path(__file__).parent / 'neovim/driver.lua'}]])('{script}', {PATIENCE})"]
    environment = os.environ | home | {"PATH": str(path)}
    done = subprocess.run(command, env=environment, cwd=rules.parent, capture_output=True, timeout=10 * PATIENCE)
    assert done.stdout == b"passed", done.stderr.decode()[-3000:]


def test_the_whole_loop(penguins):
    neovim("loop", penguins, path=Path(sys.executable).parent)


def test_without_a_server_it_highlights_and_says_what_to_install(penguins):
    # The project's own program must not be started in its place.
    planted = penguins.parent / ".venv/bin/hamletc"
    planted.parent.mkdir(parents=True)
    planted.symlink_to(Path(sys.executable).with_name("hamletc"))
    neovim("no_server", penguins, path=penguins.parent / "empty")
