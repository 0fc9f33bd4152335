"""Real VS Code: code-server on loopback with our .vsix installed, driven through Chromium."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import urllib.parse
import zipfile
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from harness import ROOT, provided, wait_until, write

VSIX = ROOT / "dist" / "sidelemma.vsix"
PATIENCE_MS = 120_000
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.unicodeHighlight.ambiguousCharacters": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "git.enabled": False,
}
_QUIET = [
    "--auth=none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-getting-started-override",
    "--disable-proxy",
]


class Window:
    def __init__(self, page):
        self.page = page
        self.status = page.locator('[id="sidelemma.sidelemma.status"]')
        self.notifications = page.locator(".notifications-toasts")
        self.webview = page.frame_locator("iframe.webview").frame_locator("#active-frame")

    @property
    def text(self):
        """The lines in view, in order."""
        lines = self.page.locator(".editor-instance .view-line").evaluate_all(
            "lines => lines.map(line => [line.offsetTop, line.textContent])"
        )
        return "\n".join(text for _, text in sorted(lines)).replace("\xa0", " ")

    def _quick_input(self, text, expected):
        """An open palette misses commands that are registered later, so it is opened again."""
        box = self.page.locator(".quick-input-box input")
        entry = self.page.locator(".quick-input-list .focused", has_text=expected)

        def is_offered():
            self.page.keyboard.press("F1")
            box.fill(text)
            try:
                expect(entry).to_be_visible(timeout=3000)
            except AssertionError:
                self.page.keyboard.press("Escape")
                return False
            return True

        wait_until(is_offered)
        self.page.keyboard.press("Enter")

    def command(self, title):
        self._quick_input(f">{title}", title)

    def press(self, title):
        """A button of a notification."""
        self.notifications.get_by_role("button", name=title, exact=True).click()

    def pick(self, entry):
        self.page.locator(".quick-input-list .monaco-list-row", has_text=entry).click()

    def go_to(self, line, column):
        self._quick_input(f":{line}:{column}", f"line {line}")

    def quick_fixes(self, wanted):
        """Opens the list, again if need be, until it has that entry; gives the entry."""
        entry = self.page.locator(".action-widget .monaco-list-row", has_text=wanted)

        def is_listed():
            self.page.keyboard.press("Escape")
            self.page.keyboard.press("Control+.")
            with contextlib.suppress(AssertionError):
                expect(entry).to_be_visible(timeout=3000)
            return entry.is_visible()

        wait_until(is_listed)
        return entry

    def quick_fix(self, title):
        entry = self.quick_fixes(title)
        focused = re.compile(r"\bfocused\b")
        for _ in range(10):
            if focused.search(entry.get_attribute("class")):
                break
            self.page.keyboard.press("ArrowDown")
        expect(entry).to_have_class(focused)
        self.page.keyboard.press("Enter")


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _packaged(folder, state):
    with zipfile.ZipFile(state / f"{folder.name}.vsix", "w") as package:
        for file in folder.iterdir():
            package.write(file, f"extension/{file.name}")
    return package.filename


@contextlib.contextmanager
def _code_server(prefix, state, settings, asks_for_trust, extensions):
    if not VSIX.is_file():
        pytest.skip("`python scripts/dev.py slow` builds the .vsix")
    lean = {"lean4.envPathExtensions": [str(Path(shutil.which("lean")).parent)]}
    for layer in ("User", "Machine"):
        write(state / "data" / layer / "settings.json", json.dumps(_SETTINGS | lean | settings))
    environment = os.environ | {"EXTENSIONS_GALLERY": "{}", "XDG_DATA_HOME": str(state)}
    command = [
        prefix / "bin" / "node",
        prefix / "share/code-server/out/node/entry.js",
        f"--config={state / 'config.yaml'}",
        f"--user-data-dir={state / 'data'}",
        f"--extensions-dir={state / 'extensions'}",
    ]
    packages = [VSIX, *(_packaged(folder, state) for folder in extensions)]
    installing = [f"--install-extension={package}" for package in packages]
    subprocess.run([*command, *installing], env=environment, check=True)
    port = _free_port()
    trust = [] if asks_for_trust else ["--disable-workspace-trust"]
    server = psutil.Popen(
        [*command, f"--bind-addr=127.0.0.1:{port}", *_QUIET, *trust], env=environment
    )
    try:
        wait_until(lambda: _listens(port))
        yield f"127.0.0.1:{port}"
    finally:
        for process in [*server.children(recursive=True), server]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


@contextlib.contextmanager
def vscode(state, folder, file, settings=None, asks_for_trust=False, scale=1, extensions=()):
    """A window with `file` open, on `folder` if there is one. VS Code stores all in `state`."""
    if sys.platform == "win32":
        pytest.skip("conda-forge has no code-server for Windows")
    prefix = provided("code-server")
    if not (chromium := next(filter(None, map(shutil.which, _BROWSERS)), None)):
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with (
        _code_server(prefix, state, settings or {}, asks_for_trust, extensions) as host,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"],
        )
        page = browser.new_page(viewport={"width": 1100, "height": 700}, device_scale_factor=scale)
        page.set_default_timeout(PATIENCE_MS)
        payload = json.dumps([["openFile", f"vscode-remote://{host}{file}"]])
        place = {"folder": folder} if folder else {"ew": "true"}
        query = urllib.parse.urlencode({**place, "payload": payload})
        try:
            page.goto(f"http://{host}/?{query}")
            page.locator(".editor-instance .view-line").first.wait_for()
            yield Window(page)
        except BaseException:
            page.screenshot(path=state / "failure.png")
            print(f"The window is shown in {state / 'failure.png'}")
            raise
        finally:
            browser.close()
