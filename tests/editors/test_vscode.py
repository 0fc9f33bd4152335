"""The packaged extension in real VS Code."""

import json
import re
from dataclasses import fields

import pytest
from playwright.sync_api import expect

from documents import lemmas_of, write_document, write_project
from harness import ROOT, SIDELEMMA, lean_messages, wait_until, write
from scripted import Say, lean
from sidelemma import __version__
from sidelemma.api import Settings
from test_decompose import GOAL, Script
from test_decompose import ROOT as PLAN
from test_lift import NEEDS_A_LEMMA
from vscode_harness import vscode

TEXT = """theorem base (a b : Nat) : /- 𝔸 -/ a + b = b + a := sorry
theorem top : 1 + 2 = 2 + 1 := base 1 2
opaque f : Nat → Nat
theorem hard (n : Nat) : f n = 0 := sorry
"""


@pytest.mark.slow
def test_from_installing_to_quick_fix_edit_undo_and_diagnostic(tmp_path):
    file = write(tmp_path / "project" / "A.lean", TEXT)
    # VS Code's default for this setting must not hide the project's value.
    write(file.with_name("sidelemma.toml"), "code_lens = false\n")
    with vscode(tmp_path / "state", file.parent, file, {"sidelemma.time": 30}) as window:
        page = window.page
        expect(page.locator(".editor-instance .squiggly-warning")).to_have_count(1)
        window.command("View: Focus Problems")
        expect(page.locator(".markers-panel")).to_contain_text("rests on the sorry in `base`")
        expect(page.locator(".codelens-decoration")).to_have_count(0)
        assert list((tmp_path / "state").rglob("env-*/pyvenv.cfg"))

        window.go_to(1, 56)
        window.quick_fix("Prove this sorry")
        wait_until(lambda: window.text.count("sorry") == 1)
        expect(page.locator(".editor-instance .squiggly-warning")).to_have_count(0)
        page.keyboard.press("Control+z")
        wait_until(lambda: window.text == TEXT)

        window.go_to(1, 56)
        page.keyboard.press("Control+Alt+p")
        wait_until(lambda: window.text.count("sorry") == 1)
        page.keyboard.press("Control+s")
        wait_until(lambda: file.read_text("utf-8").count("sorry") == 1)
        assert [(m["pos"]["line"], m["kind"]) for m in lean_messages(file)] == [(4, "hasSorry")]

        window.go_to(2, 1)
        window.command("sidelemma: Verify this theorem")
        expect(window.notifications).to_contain_text("top is verified")

        window.go_to(4, 1)
        page.keyboard.type("#eval IO.sleep 600000\n")
        window.command("sidelemma: Prove all sorries in this file")
        expect(window.status).to_contain_text("Prove all sorries")
        window.status.click()
        expect(window.status).to_have_text(re.compile(r"^\s*sidelemma\s*$"))


@pytest.mark.slow
def test_nothing_runs_before_trust_and_a_missing_python_is_explained(tmp_path):
    file = write(tmp_path / "project" / "A.lean", TEXT)
    settings = {
        "sidelemma.server.python": str(tmp_path / "no-python"),
        "security.workspace.trust.startupPrompt": "always",
    }
    with vscode(tmp_path / "state", file.parent, file, settings, asks_for_trust=True) as window:
        page = window.page
        page.get_by_role("button", name="No, I don't trust").click()
        expect(page.locator(".statusbar")).to_contain_text("Restricted Mode")
        window.command("Workspaces: Manage Workspace Trust")
        expect(page.get_by_text("You are in Restricted Mode")).to_be_visible()
        assert not list((tmp_path / "state").rglob("sidelemma.log"))
        expect(window.status).to_have_count(0)
        page.get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
        expect(window.notifications).to_contain_text("does not run as Python 3.11 or later")


def test_the_manifest_agrees_with_the_server():
    manifest = json.loads((ROOT / "vscode-client" / "package.json").read_bytes())
    assert manifest["version"] == __version__
    defaults = {field.name: field.default for field in fields(Settings)}
    for key, described in manifest["contributes"]["configuration"]["properties"].items():
        if not key.startswith(("sidelemma.server.", "sidelemma.lean")):
            name = re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", key.removeprefix("sidelemma."))
            assert described["default"] == json.loads(json.dumps(defaults[name]))


@pytest.mark.slow
def test_a_blueprint_from_preview_to_a_click_on_its_graph(tmp_path):
    docstring = '/-- <img src=x onerror="document.body.remove()"> -/ '
    text = NEEDS_A_LEMMA.replace("theorem", docstring + "theorem")
    file = write(tmp_path / "project" / "A.lean", text)
    settings = {"sidelemma.time": 2, "sidelemma.server.command": [*SIDELEMMA, "lsp"]}
    with vscode(tmp_path / "state", file.parent, file, settings) as window:
        page, view = window.page, window.webview
        window.go_to(11, 65)
        window.quick_fix("Generate blueprint")
        expect(view.locator("body")).to_contain_text("+theorem length_mix")
        assert window.text == text
        view.get_by_role("button", name="Insert", exact=True).click()
        wait_until(lambda: "theorem length_mix" in window.text)
        expect(view.get_by_role("button", name="Decompose")).to_be_visible()
        expect(view.locator("section.conditional")).to_contain_text("<img src=x")

        view.locator("svg a.open").click()
        expect(page.locator(".statusbar")).to_contain_text("Ln 11, Col 9")
        window.go_to(5, 1)
        page.keyboard.press("Shift+End")
        page.keyboard.insert_text("  | [] => [x]")
        view.get_by_role("button", name="Prove", exact=True).click()
        expect(view.locator("svg a.proved")).to_have_count(2)


@pytest.mark.slow
def test_the_graph_of_a_latex_document(tmp_path):
    project = write_project(tmp_path / "project", lemmas := lemmas_of(1, count=10))
    file = write_document(project, lemmas)
    settings = {"sidelemma.server.command": [*SIDELEMMA, "lsp"]}
    with vscode(tmp_path / "state", project, file, settings) as window:
        window.command("sidelemma: Show blueprint")
        expect(window.webview.locator("svg a.node")).to_have_count(11)
        window.webview.locator("svg a.node", has_text="lem:n1").click()
        expect(window.page.locator(".statusbar")).to_contain_text("Ln 7, Col 1")


@pytest.mark.slow
def test_a_counterexample_on_a_false_theorem_and_a_repair_on_a_true_one(tmp_path):
    text = """
        theorem wrong (a b : Nat) : a - b + b = a := by omega

        theorem weak (a b : Nat) (h : a < b) : a ≤ b := by linarith
        """
    file = write(tmp_path / "project" / "A.lean", text)
    settings = {"sidelemma.background": False, "sidelemma.server.command": [*SIDELEMMA, "lsp"]}
    with vscode(tmp_path / "state", file.parent, file, settings) as window:
        page = window.page
        window.go_to(1, 51)
        window.quick_fix("Explain this error")
        expect(window.notifications).to_contain_text("false for a = 0, b = 1")
        expect(page.locator(".editor-instance .squiggly-error")).to_have_count(1)
        window.go_to(3, 55)
        window.command("sidelemma: Explain this error")
        expect(page.locator(".editor-instance .squiggly-info")).to_have_count(1)
        window.quick_fix("Apply certified repair")
        wait_until(lambda: "linarith" not in window.text)
        page.keyboard.press("Control+s")
        wait_until(lambda: [m["pos"]["line"] for m in lean_messages(file)] == [1])


@pytest.mark.slow
def test_reasoning_in_markdown_with_no_lean_file_open(tmp_path):
    file = write(
        tmp_path / "project" / "Notes.md", "We buy 6 × 7 = 42 eggs.\nSo 42 − 5 = 38 are left.\n"
    )
    settings = {"sidelemma.server.command": [*SIDELEMMA, "lsp"]}
    with vscode(tmp_path / "state", file.parent, file, settings) as window:
        window.go_to(1, 1)
        window.command("sidelemma: Check this reasoning step by step")
        expect(window.notifications).to_contain_text("Step 2 fails")
        expect(window.page.locator(".editor-instance .squiggly-error")).to_have_count(1)
        window.command("View: Focus Problems")
        expect(window.page.locator(".markers-panel")).to_contain_text("the left side is 37")


@pytest.mark.slow
def test_a_sorry_is_proved_while_another_waits_on_a_model(tmp_path, model):
    model.says(Say("Thinking", ending="never"))
    text = "opaque f : Nat → Nat\ntheorem hard (n : Nat) : f n = 0 := sorry\n"
    file = write(tmp_path / "project" / "A.lean", text + "example (a : Nat) : a ≤ a + 1 := sorry\n")
    settings = {"sidelemma.time": 1, "sidelemma.background": False}
    settings["sidelemma.server.command"] = [*SIDELEMMA, "lsp"]
    with vscode(tmp_path / "state", file.parent, file, settings) as window:
        window.go_to(2, 1)
        window.command("sidelemma: Prove this sorry")
        assert model.is_streaming.wait(120)
        window.go_to(3, 1)
        window.page.keyboard.press("Control+Alt+p")
        wait_until(lambda: window.text.count("sorry") == 1)
        expect(window.status).to_contain_text("hard: asking")


@pytest.mark.slow
def test_a_blueprint_that_a_model_plans(tmp_path, model):
    proofs = {("prover", name): [lean("omega")] for name in ("one", "two")}
    Script(model, {("planner", "goal"): [PLAN], **proofs})
    file = write(tmp_path / "project" / "A.lean", GOAL)
    write(file.with_name("sidelemma.toml"), 'rules = ["direct", "decompose"]\ntime = 1e-9\n')
    settings = {"sidelemma.background": False, "sidelemma.server.command": [*SIDELEMMA, "lsp"]}
    with vscode(tmp_path / "state", file.parent, file, settings) as window:
        window.go_to(2, 4)
        window.quick_fix("Generate blueprint")
        expect(window.webview.locator("body")).to_contain_text("Why one.")
        window.page.screenshot(path=tmp_path / "plan.png")
        window.webview.get_by_role("button", name="Insert and prove").click()
        expect(window.webview.locator("svg a.proved")).to_have_count(3)
        window.page.screenshot(path=tmp_path / "proved.png")
        assert "exact ⟨one n, two n⟩" in window.text and "sorry" not in window.text


@pytest.mark.slow
def test_an_explanation_that_a_model_judges(tmp_path, model):
    model.says("Nothing is known of f.\nVerdict: math")
    text = "opaque f : Nat → Nat\ntheorem t (n : Nat) : f n = 0 := by omega\n"
    file = write(tmp_path / "project" / "A.lean", text)
    settings = {"sidelemma.background": False, "sidelemma.time": 2}
    settings["sidelemma.server.command"] = [*SIDELEMMA, "lsp"]
    with vscode(tmp_path / "state", file.parent, file, settings) as window:
        window.go_to(2, 39)
        window.quick_fix("Explain this error")
        expect(window.notifications).to_contain_text("Nothing is known of f.")
        expect(window.notifications).to_contain_text("opinion")
        window.page.screenshot(path=tmp_path / "judged.png")


@pytest.mark.slow
def test_a_proof_is_shortened(tmp_path):
    head = "theorem t (a b : Nat) (idle : 0 < a) : a + b + 1 = 1 + b + a := by\n"
    file = write(
        tmp_path / "project" / "A.lean", f"{head}  have h : a ≤ a + b := by omega\n  omega\n"
    )
    settings = {"sidelemma.background": False, "sidelemma.server.command": [*SIDELEMMA, "lsp"]}
    with vscode(tmp_path / "state", file.parent, file, settings) as window:
        window.go_to(1, 10)
        window.command("sidelemma: Shorten this proof")
        expect(window.notifications).to_contain_text("does not need ‘idle’")
        window.page.screenshot(path=tmp_path / "shortened.png")
        assert window.text == f"{head}  omega\n"
