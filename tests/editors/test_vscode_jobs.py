"""Jobs in real VS Code: starting, watching, cancelling and going on. Each leaves screenshots."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from harness import SIDELEMMA, wait_until, write
from scripted import KEY, lean
from test_jobs import EASY, gate
from test_lift import STUCK
from vscode_harness import vscode

pytestmark = pytest.mark.slow

OURS = {"sidelemma.background": False, "sidelemma.server.command": [*SIDELEMMA, "lsp"]}
THEMES = ["Default Dark Modern", "Default Light Modern"]


def test_a_lone_file_with_no_lean_leads_to_the_setting(tmp_path, monkeypatch):
    folder = Path(shutil.which("lean")).parent
    others = [one for one in os.get_exec_path() if not shutil.which("lean", path=one)]
    file = write(tmp_path / "A.lean", EASY)
    monkeypatch.setenv("ELAN_HOME", str(tmp_path))
    command = ["env", f"PATH={os.pathsep.join(others)}", *SIDELEMMA, "lsp"]
    settings = OURS | {"sidelemma.server.command": command}
    with vscode(tmp_path / "state", None, file, settings) as window:
        page = window.page
        expect(window.notifications).to_contain_text("the setting ‘sidelemma.lean’")
        page.screenshot(path=tmp_path / "no-lean.png")
        window.press("Open the setting")
        page.get_by_role("tab", name=re.compile("^Remote")).click()
        page.get_by_role("textbox", name="sidelemma.lean").fill(str(folder))
        wait_until(
            lambda: (
                '"sidelemma.lean"' in (tmp_path / "state/data/Machine/settings.json").read_text()
            )
        )
        page.get_by_role("button", name="Close Modal Editor").click()
        window.go_to(2, 3)
        window.quick_fix("Prove this sorry")
        wait_until(lambda: "theorem easy" in window.text and "sorry" not in window.text)


def test_one_of_two_jobs_is_cancelled_and_the_other_outlasts_a_new_key(tmp_path, unchosen):
    text = gate(tmp_path) + EASY + EASY.replace("easy", "other")
    file = write(tmp_path / "project" / "A.lean", text)
    settings = OURS | {"sidelemma.checkOnSave": False}
    with vscode(tmp_path / "state", file.parent, file, settings) as window:
        for line in (5, 7):
            window.go_to(line, 3)
            window.command("sidelemma: Prove this sorry")
            expect(window.status).to_contain_text("Prove this sorry")
        expect(window.status).to_contain_text("(2 jobs)")
        window.status.click()
        expect(window.page.locator(".quick-input-list")).to_contain_text("All of them")
        window.page.screenshot(path=tmp_path / "cancelling.png")
        window.pick("Prove this sorry: easy")
        expect(window.status).not_to_contain_text("jobs")
        window.command("sidelemma: Set API key")
        expect(window.page.locator(".quick-input-title")).to_contain_text("API key")
        window.page.keyboard.type(f"{KEY}\n")
        expect(window.notifications).to_contain_text("The key is stored")
        (tmp_path / "go").touch()
        wait_until(lambda: window.text.count("sorry") == 1)
        assert EASY in window.text

        unchosen.says(lean("omega"))
        write(file.with_name("sidelemma.toml"), 'rules = ["direct"]\ncache = false\n')
        window.go_to(5, 3)
        window.command("sidelemma: Prove this sorry")
        expect(window.notifications).to_contain_text("1 model call")


@pytest.mark.parametrize("theme", THEMES)
def test_a_search_is_watched_and_its_furthest_attempt_is_inserted(tmp_path, theme):
    file = write(tmp_path / "project" / "A.lean", STUCK)
    settings = OURS | {"sidelemma.time": 2, "workbench.colorTheme": theme}
    with vscode(tmp_path / "state", file.parent, file, settings) as window:
        window.go_to(7, 1)
        window.command("sidelemma: Prove this sorry")
        window.press("Search longer")
        expect(window.status).to_contain_text("all_shifted: trying ")
        window.page.screenshot(path=tmp_path / "searching.png")
        expect(window.notifications).to_contain_text(re.compile("all_shifted: .* 6 s"))
        window.page.screenshot(path=tmp_path / "failed.png")
        window.press("See how far it got")
        expect(window.webview.locator("article")).to_contain_text("⊢ All xs")
        window.page.screenshot(path=tmp_path / "attempt.png")
        window.webview.get_by_role("button", name="Insert").click()
        wait_until(lambda: "induction" in window.text)


@pytest.mark.parametrize("theme", THEMES)
def test_a_large_graph_fits_zooms_and_keeps_its_place(tmp_path, theme):
    lines = [f"theorem lemma_{n} : {n} ≤ {n} := sorry" for n in range(40, 20, -1)]
    for n in range(20, 0, -1):
        uses = f"have := lemma_{2 * n}; have := lemma_{min(2 * n + 1, 40)}"
        lines.append(f"theorem lemma_{n} : {n} ≤ {n} := {uses}; by omega")
    file = write(tmp_path / "project" / "A.lean", "\n".join(lines) + "\n")
    with vscode(
        tmp_path / "state", file.parent, file, OURS | {"workbench.colorTheme": theme}
    ) as window:
        view, frame = window.webview, window.webview.locator(".picture")
        window.go_to(40, 10)
        window.command("sidelemma: Show blueprint")
        expect(view.locator("svg a")).to_have_count(40)
        is_whole = "f => f.scrollWidth <= f.clientWidth && f.scrollHeight <= f.clientHeight"
        assert frame.evaluate(is_whole)
        window.page.screenshot(path=tmp_path / "fitted.png")
        for _ in range(3):
            view.get_by_role("button", name="Zoom in").click()
        frame.evaluate("f => { f.scrollTo(120, 300); scrollTo(0, 40) }")
        place = "f => [f.scrollLeft, f.scrollTop, f.scrollWidth, scrollY]"
        before = frame.evaluate(place)
        assert before[:2] == [120, 300]
        window.command("View: Focus First Editor Group")
        window.go_to(1, 1)
        window.page.keyboard.press("Shift+End")
        window.page.keyboard.insert_text("theorem lemma_40 : 40 ≤ 40 := by omega")
        expect(view.locator("svg a.open")).to_have_count(19)
        assert frame.evaluate(place) == before
        window.page.screenshot(path=tmp_path / "zoomed.png")
        view.get_by_role("button", name="Fit").click()
        assert frame.evaluate(is_whole)


def test_a_model_that_vs_code_provides(tmp_path):
    text = "theorem one : 1 = 1 := by\n  sorry\n"
    file = write(tmp_path / "project" / "A.lean", text)
    write(file.with_name("sidelemma.toml"), 'rules = ["direct"]\ncache = false\n')
    calls, provider = file.with_name("calls.jsonl"), Path(__file__).with_name("provider")
    with vscode(tmp_path / "state", file.parent, file, OURS, extensions=[provider]) as window:
        window.go_to(2, 3)
        window.command("sidelemma: Prove this sorry")
        window.press("Use a model")
        expect(window.page.locator(".quick-input-list")).to_contain_text("Scripted prover")
        window.page.screenshot(path=tmp_path / "models.png")
        window.pick("Scripted prover")
        expect(window.notifications).to_contain_text("The model is chosen")
        assert not calls.exists()

        window.command("sidelemma: Prove this sorry")
        wait_until(calls.exists)
        window.status.click()
        expect(window.status).not_to_contain_text("Prove this sorry")

        write(file.with_name("reply.txt"), lean("exact Eq.refl 1"))
        window.command("sidelemma: Prove this sorry")
        expect(window.notifications).to_contain_text("one: 1 model call through the editor")
        wait_until(lambda: "exact Eq.refl 1" in window.text)
        (prompt,) = json.loads(calls.read_text("utf-8").splitlines()[-1])
        assert "⊢ 1 = 1" in prompt
