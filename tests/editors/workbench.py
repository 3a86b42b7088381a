"""Real VS Code, as code-server in Chromium, and the things that a user does to it."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import psutil
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
PATIENCE = 120  # seconds; only a failing test waits this long
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]
SETTINGS = {
    "window.autoDetectColorScheme": True,
    "workbench.preferredDarkColorTheme": "Dark Modern",
    "workbench.preferredLightColorTheme": "Light Modern",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.activityBar.location": "hidden",
    "chat.disableAIFeatures": True,
    "security.workspace.trust.startupPrompt": "always",
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "breadcrumbs.enabled": False,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "editor.fontSize": 13,
    "extensions.autoCheckUpdates": False,
    "hamlet.jobs": 1,
}


def program(variable, name):
    found = shutil.which(os.environ.get(variable, name))
    assert found, f"{name} was not found. Run `make test-editors`, or set {variable}."
    return Path(found).absolute()


def until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return value


@contextmanager
def code_server(home, programs):
    """Yields the address of a server that has the packaged extension, and no hamletc on PATH outside `programs`."""
    executable = program("CODE_SERVER_BIN", "code-server")
    others = [folder for folder in os.get_exec_path() if not shutil.which("hamletc", path=folder)]
    environment = os.environ | {
        "PATH": os.pathsep.join([str(programs), str(executable.parent), *others]),
        "EXTENSIONS_GALLERY": "{}",
        "VSCODE_CLI": "1",  # or VS Code takes PATH from a login shell
        "XDG_CONFIG_HOME": str(home),
        "XDG_DATA_HOME": str(home),
    }
    (home / "User").mkdir()
    (home / "User/settings.json").write_text(json.dumps(SETTINGS))
    shutil.copytree(Path(__file__).parent / "python_extension", home / "extensions/ms-python.python-1.0.0")
    command = [executable, "--user-data-dir", home, "--extensions-dir", home / "extensions"]
    install = ["--install-extension", ROOT / "vscode-extension/hamlet.vsix"]
    subprocess.run([*command, *install], env=environment, check=True, timeout=PATIENCE)

    serve = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy"
    log = home / "server.log"
    with log.open("w") as output:
        server = psutil.Popen([*command, *serve.split()], env=environment, stdout=output, stderr=output)
    try:
        yield until(lambda: re.search(r"http://(127\.0\.0\.1:\d+)", log.read_text()), f"an address in {log}")[1]
    finally:
        for process in [server, *server.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


class Workbench:
    def __init__(self, page, address):
        self.page = page
        self.address = address
        self.status = page.locator('[id="hamletc.hamlet.hamlet.status"]')
        self.editor = page.locator('.editor-instance[data-mode-id="hamlet"]').first
        self.text = self.editor.locator(".view-lines").first
        self.toasts = page.locator(".notifications-toasts")
        self.progress = page.locator('[id="status.progress"]')

    def open(self, file, trust=True):
        payload = json.dumps([["openFile", f"vscode-remote://{self.address}{file}"]])
        self.page.goto(f"http://{self.address}/?{urlencode({'folder': file.parent, 'payload': payload})}")
        self.page.get_by_role("button", name="Yes, I trust" if trust else "No, I don't trust").click()
        expect(self.status).to_be_visible()  # the extension is active
        self.text.click()
        self.page.keyboard.press("ControlOrMeta+b")  # hides the explorer

    def command(self, name):
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{name}")
        self.page.locator(".quick-input-list .monaco-list-row", has_text=name).first.click()

    def go_to(self, line, column=1):
        self.editor.locator(".native-edit-context, textarea.inputarea").first.focus()
        self.page.keyboard.press("Control+g")
        self.page.locator(".quick-input-box input").fill(f":{line}:{column}")
        self.page.keyboard.press("Enter")
        self.expect_cursor(line)

    def expect_cursor(self, line):
        expect(self.page.locator('[id="status.editor.selection"]')).to_contain_text(f"Ln {line},")

    def hover(self):
        self.page.keyboard.press("ControlOrMeta+k")
        self.page.keyboard.press("ControlOrMeta+i")
        return self.editor.locator(".monaco-hover:visible")

    def code_action(self, title):
        self.page.keyboard.press("ControlOrMeta+.")
        action = self.page.locator(".action-widget .monaco-list-row.action", has_text=title).first
        # The menu ignores clicks until the mouse has moved over it.
        action.hover(force=True)
        action.hover(force=True, position={"x": 30, "y": 8})
        action.click()

    def lens(self, title):
        return self.editor.locator(".codelens-decoration a", has_text=title).first

    def panel(self, name):
        """The frame of the webview whose page runs the script of that name."""

        def find():
            self.page.wait_for_timeout(100)  # lets Playwright learn of new frames
            inner = (frame for frame in self.page.frames if frame.name in ("pending-frame", "active-frame"))
            return next((frame for frame in inner if frame.locator(f'script[src$="/{name}.js"]').count()), None)

        return until(find, f"the {name} panel")

    def theme(self, kind):
        self.page.emulate_media(color_scheme=kind)
        expect(
            self.page.locator(".monaco-workbench.vs-dark" if kind == "dark" else ".monaco-workbench.vs")
        ).to_be_visible()

    def photograph(self, name):
        self.page.screenshot(path=ROOT / "build/screenshots" / f"{name}.png", animations="disabled")
