"""Mending a project after a bump. Plain Lean or Lake has the last word."""

import subprocess

import pytest

from harness import lake_project, lean_messages, sidelemma, write
from sidelemma import api

pytestmark = pytest.mark.warm

BASE = """\
def twice (n : Nat) : Nat := n + n
opaque P : Nat → Nat → Prop
"""
CHANGES = {
    "a deprecated lemma": (
        "theorem new_one (a : Nat) : twice a = a + a := rfl\n"
        '@[deprecated new_one (since := "2026")]\n'
        "theorem old_one (a : Nat) : twice a = a + a := rfl\n"
        "theorem t : twice 1 = 1 + 1 ∧ twice 2 = 2 + 2 := ⟨old_one 1, old_one 2⟩",
        ("⟨old_one 1, old_one 2⟩", "⟨new_one 1, new_one 2⟩"),
    ),
    "a simp that does more": (
        "theorem t (a b : Nat) (h : P (0 + a) b → P a 1) (k : P (0 + a) (1 * b)) : P a 1 := by\n"
        "  simp at k\n  have one := h k\n  exact one",
        ("simp at k", "simp [-Nat.zero_add] at k"),
    ),
    "a simp that no longer sees through a definition": (
        "def Nums := List Nat\n"
        "theorem t (xs : Nums) (h : P 0 (List.length xs)) :\n"
        "    P (0 * 1) (List.length (List.reverse xs)) := by\n  simp\n  exact h",
        ("theorem t", "attribute [local implicit_reducible] Nums in\ntheorem t"),
    ),
    "a word more": (
        "theorem Nat.self_lt_twice_iff (n : Nat) : n < twice n ↔ 0 < n := by simp [twice]\n"
        "theorem t : 3 < twice 3 := by rw [Nat.lt_twice_iff]; decide",
        ("Nat.lt_twice_iff", "Nat.self_lt_twice_iff"),
    ),
    "a lemma, and not its definition": (
        "theorem twice_eq_add (n : Nat) : twice n = n + n := rfl\n"
        "theorem t (n : Nat) : twice n = n + n := by simp [twice_eq]",
        ("[twice_eq]", "[twice_eq_add]"),
    ),
    "another name altogether": (
        "axiom swap (a b : Nat) : P a b → P b a\ntheorem t (h : P 1 2) : P 2 1 := mirror_law 1 2 h",
        ("mirror_law", "swap"),
    ),
    "a theorem that dot notation does not find": (
        "axiom p_trans {a b c : Nat} : P a b → P b c → P a c\n"
        "theorem t (h : P 1 2) (k : P 2 3) : P 1 3 := h.trans k",
        ("h.trans k", "p_trans h k"),
    ),
    "the tags of cases": (
        "theorem t (h : P 1 2 ∧ P 2 3) : P 2 3 ∧ P 1 2 := by\n"
        "  constructor\n  case fst => exact h.2\n  case snd => exact h.1",
        ("fst => exact h.2\n  case snd", "left => exact h.2\n  case right"),
    ),
    "the name of one alternative": (
        "theorem t (xs : List Nat) : xs ++ [] = xs := by\n"
        "  induction xs with\n  | nil => rfl\n  | node x xs _ => simp",
        ("node", "cons"),
    ),
    "the names of all alternatives": (
        "theorem t (xs : List Nat) : xs ++ [] = xs := by\n"
        "  induction xs with\n  | empty => rfl\n  | node x xs _ => simp",
        ("empty => rfl\n  | node", "nil => rfl\n  | cons"),
    ),
    "a field": (
        "structure Even where\n  n : Nat\n  half : ∃ k, n = twice k\n"
        "def two : Even where\n  n := 2\n  half' := ⟨1, rfl⟩",
        ("half'", "half"),
    ),
    "an instance that is a proof": (
        "instance same (n : Nat) : twice n = n + n := rfl\ntheorem t : twice 1 = 1 + 1 := same 1",
        ("instance", "theorem"),
    ),
    "an instance with no name": (
        "instance (n : Nat) : twice n = n + n := rfl",
        ("instance", "theorem instEqNatTwiceHAdd"),
    ),
    "an instance that is data": (
        "instance pair (n : Nat) : Nat × Nat := (n, n)\ntheorem t : (pair 1).1 = 1 := rfl",
        ("instance", "def"),
    ),
    "a sibling": (
        "def assemble (n : Nat) : Nat × Nat := (n, n)\ndef assembleList (n : Nat) := [n]\n"
        "theorem t : ∃ l : List Nat, l = [1] := ⟨assemble 1, rfl⟩",
        ("⟨assemble 1", "⟨assembleList 1"),
    ),
    "arguments in another order": (
        "axiom the_law (c a b : Nat) : P a (b + c)\n"
        "theorem t (x y z : Nat) : P x (y + z) := the_law x y z",
        ("the_law x y z", "the_law z x y"),
    ),
    "an argument that is explicit now": (
        "axiom the_law (a : Nat) (h : 0 < a) : P a a\ntheorem t (h : 0 < 5) : P 5 5 := the_law h",
        ("the_law h", "the_law _ h"),
    ),
    "a lemma that simp has lost": (
        "axiom p_zero (a : Nat) : P a 0 ↔ True\n"
        "theorem t (a : Nat) : P a (0 * a) := by simp only [Nat.zero_mul]",
        ("[Nat.zero_mul]", "[Nat.zero_mul, p_zero]"),
    ),
    "a tuple": (
        "theorem t : ∃ f : Nat × List Nat → Nat, f (1, []) = 0 := ⟨fun ⟨xs, _⟩ => xs.length, rfl⟩",
        ("⟨xs, _⟩", "⟨_, xs⟩"),
    ),
    "a proof inside a definition": (
        "axiom the_law {a b : Nat} (k : 1 ≤ b) (h : P a b) : P b a\n"
        "def s (h : P 1 2) (k : 1 ≤ 2) : { n // P n 1 } := ⟨2, the_law h k⟩",
        ("the_law h k⟩", "the_law k h⟩"),
    ),
    "a later rule of a rewrite": (
        "axiom one (a : Nat) : twice a = 2 * a\naxiom other (a : Nat) : P (2 * a) 0 ↔ True\n"
        "theorem t (a : Nat) : P (twice a) 0 := by rw [one, vanished]; trivial",
        ("vanished", "other"),
    ),
    "arguments on lines of their own": (
        "axiom the_law (k : P 2 2) (h : P 1 1) : P 1 2\n"
        "theorem t (h : P 1 1) (k : P 2 2) : P 1 2 := by\n  exact the_law\n    (id h)\n    (id k)",
        ("(id h)\n    (id k)", "(id k)\n    (id h)"),
    ),
    "an argument after a pipe": (
        "axiom the_law (k : P 2 2) (h : P 1 1) : P 1 2\n"
        "theorem t (h : P 1 1) (k : P 2 2) : P 1 2 := the_law h <| id k",
        ("h <| id k", "(id k) h"),
    ),
    "a lemma that is given whole": (
        "axiom the_law (b a : Nat) : P a b\ntheorem t : ∀ a b, P a b := the_law",
        (":= the_law", ":= fun x y => the_law y x"),
    ),
    "a proof inside a statement": (
        "axiom one_lt_length (l : List Nat) : 1 < l.length\n"
        "theorem t (l : List Nat) : l[1]'(lt_length l) ≤ l.get ⟨1, lt_length _⟩ := Nat.le_refl _",
        ("lt_length l) ≤ l.get ⟨1, lt_length", "one_lt_length l) ≤ l.get ⟨1, one_lt_length"),
    ),
    "a name that became an implicit variable": (
        "axiom one_lt_length {l : List Nat} : 1 < l.length ∧ True\n"
        "@[grind =] theorem t (l : List Nat) :\n"
        "    l.get ⟨1, id lt_length.1⟩ = l[1]'one_lt_length.1 := rfl",
        ("id lt_length", "id one_lt_length"),
    ),
    "commands that tell tactics of the lemma above": (
        "theorem twice_eq_add (n : Nat) : twice n = n + n := rfl\n"
        "grind_pattern twice_add => twice n\nattribute [simp] twice_add",
        ("twice_add", "twice_eq_add"),
    ),
    "a limit": (
        "def count : Nat → Nat | 0 => 0 | n + 1 => count n + 1\n"
        "set_option maxRecDepth 20\ntheorem t : count 30 = 30 := by decide",
        ("theorem t", "set_option maxRecDepth 2048 in\ntheorem t"),
    ),
    "an older behaviour": (
        "def first (v : Vector Nat 3) (p : Nat × Nat) (h : p.1 < 3) : Nat := Id.run do\n"
        "  match p with\n  | (x, _) => return v[x]",
        ("def first", "set_option backward.do.legacy true in\ndef first"),
    ),
}


async def repaired(pool, folder, text, **given):
    snapshot = api.Snapshot(folder / "A.lean", text)
    found = [one async for one in api.repair(pool, snapshot, api.Settings(time=4), **given)]
    return found, [snapshot, *(one.applied.result for one in found if one.applied)][-1].text


def complaints(folder, text):
    return [m["data"] for m in lean_messages(write(folder / "Check.lean", text))]


@pytest.mark.parametrize("change", CHANGES)
async def test_the_smallest_change(pool, tmp_path, change):
    text, (old, new) = f"{BASE}{CHANGES[change][0]}\n", CHANGES[change][1]
    _, after = await repaired(pool, tmp_path, text)
    assert after == text.replace(old, new)
    assert not [said for said in complaints(tmp_path, after) if "unused" not in said]


async def test_the_search_bridges_a_gap_and_the_later_steps_stay(pool, tmp_path):
    later = "  apply step\n  apply step\n  exact h\n"
    text = (
        f"{BASE}theorem t (a b : Nat) (step : ∀ x, P x b → P (x + 1) b) (h : P a b) :\n"
        f"    P (2 + a) b := by\n  show P (a + 1 + 1) b\n{later}"
    )
    _, after = await repaired(pool, tmp_path, text)
    assert "  suffices P (a + 1 + 1) b by" in after and after.endswith(later)
    assert complaints(tmp_path, after) == []


async def test_a_statement_is_not_changed(pool, tmp_path):
    text = (
        "def size (n : Nat) := n\n"
        '@[deprecated size (since := "2026")] def old (n : Nat) := n + 0\n'
        "theorem s : old 1 = 1 := rfl\n"
        "theorem t (xs : List Nat) : xs.lenght ≥ 0 := by simp\n"
        "def d (xs : List Nat) : Nat := List.foldl 0 Nat.add xs\n"
    )
    found, after = await repaired(pool, tmp_path, text, sorry=True)
    assert after == text
    assert [one.repair.edit.text for one in found] == ["size", "th", "Nat.add 0"]


async def test_an_attribute_does_not_go_to_a_guess(pool, tmp_path):
    text = (
        f"{BASE}theorem twice_eq_add (n : Nat) : twice n = n + n := rfl\n"
        "def thrice_all (n : Nat) := 3 * n\n"
        "attribute [simp] twice_add\nattribute [reducible] thrice_al\n"
    )
    found, after = await repaired(pool, tmp_path, text)
    assert after == text
    assert [one.repair.edit.text for one in found] == ["eq_", "l"]


async def test_a_deprecated_name_in_a_definition_hides_no_later_error(pool, tmp_path):
    text = (
        '@[deprecated "There is no other." (since := "2026")] def old := 1\ndef one := old\n'
        "theorem t : one + 2 = 2 + one := Nat.add_com one 2\n"
    )
    found, after = await repaired(pool, tmp_path, text)
    assert [(one.declaration, one.is_deprecation) for one in found] == [("one", True), ("t", False)]
    assert after == text.replace("add_com", "add_comm")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_sorry_at_the_smallest_broken_step(pool, tmp_path, newline):
    text = (
        f"{BASE}theorem t : 1 = 1 ∧ P 1 2 := by\n  constructor\n  · rfl\n"
        "  · -- It held once.\n    simp [twice]\n    exact gone -- by that lemma\n"
    ).replace("\n", newline)
    (one,), after = await repaired(pool, tmp_path, text, sorry=True)
    assert one.summary.startswith("Lean says: `simp` made no progress") and one.goal.endswith(
        "P 1 2"
    )
    assert "a search for a new proof" in one.tried and one.repair is None
    old = f"simp [twice]{newline}    exact gone"
    assert after == text.replace(old, f"sorry /- broken: {old} -/")
    assert complaints(tmp_path, after) == ["declaration uses `sorry`"]


def git(folder, *arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def builds(project):
    return subprocess.run(["lake", "build"], cwd=project, capture_output=True).returncode == 0


@pytest.mark.parametrize("lead", ["", "module"])
def test_a_broken_file_hides_none_behind_it(tmp_path, lead):
    def module(imported, text):
        header = f"{'public ' * bool(lead)}import Demo.{imported}\n" * bool(imported)
        return f"{lead}\n{header}{'public section' * bool(lead)}\n{text}\n"

    use = "theorem {} : P 2 2 := diagonal 2"
    files = {
        "Base": module("", "opaque P : Nat → Nat → Prop\naxiom diagonal_law (a : Nat) : P a a"),
        "Mid": module("Base", use.format("mid") + "\ntheorem lost : P 0 1 := by simp"),
        "Top": module("Mid", use.format("top") + "\ntheorem fine : P 0 1 := lost"),
    }
    project = lake_project(tmp_path, files)
    run = sidelemma("repair", "--time=1", "--format=json", "--report=patch=a.patch", cwd=project)
    assert (run.code, run.statuses) == (1, ["repaired", "broken", "repaired"])
    assert (project / "a.patch").read_text("utf-8").count("+theorem") == 2 and not builds(project)
    run = sidelemma("repair", "--time=1", "--write", "--sorry", cwd=project)
    assert "2 × `diagonal` should be `diagonal_law`" in run.stdout
    assert run.stdout.endswith("2 repaired, 1 sorried; written\n") and builds(project)
    assert sidelemma("repair", cwd=project).stdout == "nothing to repair\n"


def test_what_follows_from_a_broken_definition_is_left_as_it_is(tmp_path):
    follower = "theorem follows : size 1 = 1 := by simp [size]\n"
    own = "theorem own (a b : Nat) : a + b = b + a := Nat.add_com a b\n"
    files = {
        "Base": "def size (n : Nat) : Nat := n.vanished_for_good\ndef other := size 2\n",
        "Top": f"import Demo.Base\n{follower}{own}",
    }
    project = lake_project(tmp_path, files)
    run = sidelemma("repair", "--time=1", "--write", "--sorry", cwd=project)
    after = (project / "Demo" / "Top.lean").read_text("utf-8")
    assert after == files["Top"].replace("add_com", "add_comm")
    assert "it may follow from the error in `size`" in run.stdout


def test_so_is_the_user_of_a_name_that_a_broken_command_would_declare(tmp_path):
    command = 'macro "law " n:ident : command => vanished_for_good n\n'
    user = "theorem user (a b : Nat) : a + b = b + a := swap_law a b\n"
    files = {"Base": command, "Top": f"import Demo.Base\nlaw swap_law\n{user}"}
    project = lake_project(tmp_path, files)
    run = sidelemma("repair", "--time=1", "--write", "--sorry", cwd=project)
    assert (project / "Demo" / "Top.lean").read_text("utf-8") == files["Top"]
    assert run.stdout.count("Nothing was tried") == 2


@pytest.mark.parametrize(
    ("section", "written"),
    [("public section", "@[expose] def"), ("@[expose] public section", "def")],
)
def test_an_instance_that_becomes_a_definition_stays_exposed(tmp_path, section, written):
    files = {
        "Base": f"module\n{section}\ninstance pair (n : Nat) : Nat × Nat := (n, n)\n",
        "Top": "module\nimport Demo.Base\ntheorem t : (pair 1).1 = 1 := by rfl\n",
    }
    project = lake_project(tmp_path, files)
    assert sidelemma("repair", "--write", cwd=project).stdout.endswith("1 repaired; written\n")
    after = (project / "Demo" / "Base.lean").read_text("utf-8")
    assert after == files["Base"].replace("instance", written) and builds(project)


def test_files_with_the_same_imports_can_be_imported_together(tmp_path):
    """Each makes Lean derive the same private lemma about an import."""
    proof = "(n : Nat) : sign n ≤ 1 := by fun_cases sign n <;> omega"
    unfolding = "(n : Nat) : sign n < 2 := by rw [sign.eq_def]; split <;> omega"
    slip = "(n : Nat) : n + 1 = 1 + n := Nat.add_com n 1"
    files = {
        "Base": "module\n@[expose] public def sign (n : Nat) := match n with | 0 => 0 | _ => 1\n",
        "Top": f"module\nimport Demo.a\nimport Demo.b\ntheorem top {slip}\n",
    }
    for name in "ab":
        theorems = [
            f"theorem {name}{i} {text}\n" for i, text in enumerate((proof, unfolding, slip))
        ]
        files[name] = f"module\npublic import Demo.Base\npublic section\n{''.join(theorems)}"
    run = sidelemma("repair", "--jobs=1", "--format=json", cwd=lake_project(tmp_path, files))
    assert run.statuses == ["repaired"] * 3


@pytest.mark.parametrize("lead", ["", "public "])
def test_a_deprecated_import_is_replaced(tmp_path, lead):
    def module(imported, text):
        header = "".join(f"{lead}import Demo.{name}\n" for name in imported.split())
        return f"{'module ' * bool(lead)}/- import Demo.Old -/\n{header}\n{text}\n"

    notice, use = 'deprecated_module (since := "2026-01-01")', "example : 1 = 1 := Nat.add_zer 1"
    files = {
        "One": module("", ""),
        "Two": module("", ""),
        "Old": module("One Two", notice),
        "Full": module("One", f"{notice}\n{lead}def kept := 1"),
        "Empty": module("", notice),
        "User": module("Empty Old Two", use),
        "Other": module("Full", ""),
    }
    project = lake_project(tmp_path, files)
    run = sidelemma("repair", "--write", cwd=project)
    assert "the module `Demo.Old` should be `Demo.One`" in run.stdout
    after = {name: (project / f"Demo/{name}.lean").read_text("utf-8") for name in files}
    assert after == files | {"User": module("One Two", use.replace("zer", "zero"))}
    assert builds(project)


def test_an_old_revision_says_what_a_name_meant(tmp_path):
    laws = "opaque P : Nat → Prop\n" + "".join(
        f"theorem {name} (h : P {n}) : P {n} ∧ True := ⟨h, trivial⟩\n"
        for n, name in enumerate("ab")
    )
    use = "theorem t : True := by\n  have := @helper\n  trivial\n"
    file = write(tmp_path / "A.lean", laws.replace("theorem b", "theorem helper") + use)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "old"]):
        git(tmp_path, *arguments)
    write(file, laws + use)
    assert sidelemma("repair", "--since=HEAD", "--write", cwd=tmp_path).code == 0
    assert file.read_text("utf-8") == laws + use.replace("helper", "b")
    run = sidelemma("repair", "--since=nothing", cwd=tmp_path)
    assert (run.code, "git knows no revision" in run.stderr) == (2, True)


def test_a_dependency_says_what_a_name_meant(tmp_path):
    library, project = tmp_path / "library", tmp_path / "project"
    law = "theorem {} (n : Nat) : n + 0 = n ∧ True := ⟨rfl, trivial⟩\n"
    write(library / "lakefile.toml", 'name = "library"\n[[lean_lib]]\nname = "Library"\n')
    lake_project(
        project,
        {"A": "import Library\ntheorem t : True := by\n  have := @helper\n  trivial\n"},
        f'[[require]]\nname = "library"\ngit = "{library.as_uri()}"\nrev = "main"',
    )
    write(project / ".gitignore", ".lake\n")
    for name in ("helper", "nothing_like_it"):
        write(library / "Library.lean", law.format(name))
        for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", name]):
            git(library, *arguments)
        subprocess.run(["lake", "update"], cwd=project, check=True, capture_output=True)
        for arguments in (["init"], ["add", "."], ["commit", "-m", "old"]) * (name == "helper"):
            git(project, *arguments)
    assert sidelemma("repair", "--since=HEAD", "--write", "--build", cwd=project).code == 0
    assert "@nothing_like_it" in (project / "Demo/A.lean").read_text("utf-8") and builds(project)


def test_shards_are_merged(tmp_path):
    for name in "AB":
        write(tmp_path / f"{name}.lean", "example : 1 + 2 = 2 + 1 := Nat.add_com 1 2\n")
    for n in (1, 2):
        sidelemma("repair", f"--shard={n}/2", f"--report=json={n}.json", cwd=tmp_path)
    run = sidelemma("merge", "1.json", "2.json", "--format=markdown", cwd=tmp_path)
    assert (run.code, run.stdout.count("Nat.add_comm 1 2")) == (0, 2)
    assert "**2 repaired**" in run.stdout and "- 2 × " in run.stdout


async def test_an_older_behaviour_comes_last_and_is_called_a_stopgap(pool, tmp_path):
    (one,), _ = await repaired(pool, tmp_path, f"{CHANGES['an older behaviour'][0]}\n")
    assert one.is_stopgap and one.summary.startswith("This is only a stopgap")
    mendable = (
        "set_option backward.dsimp.proofs false\n"
        "theorem t (a : Nat) (h : id a < 3) (f : Fin 3 → Prop) (k : ∀ i, f i) : f ⟨a, id h⟩ := by\n"
        "  fail_if_success (fail_if_success dsimp)\n  exact k _\n"
    )
    (one,), after = await repaired(pool, tmp_path, mendable)
    assert one.applied and not one.is_stopgap and " true in" not in after


def test_a_replaced_import_keeps_the_order_of_instances(tmp_path):
    files = {
        "Base": "class Fee where\n  amount : Nat\n",
        "Low": "import Demo.Base\ninstance low : Fee := ⟨1⟩\n",
        "High": "import Demo.Base\ninstance high : Fee := ⟨100⟩\n",
        "Old": 'import Demo.Low\ndeprecated_module (since := "2026-01-01")\n',
        "Raising": "import Demo.Low\ndeprecated_module\nattribute [instance 5] low",
        "Use": "import Demo.Old\nimport Demo.High\nimport Demo.Low\n#guard Fee.amount == 100\n",
        "Other": "import Demo.Raising\n",
    }
    project = lake_project(tmp_path, files)
    sidelemma("repair", "--write", cwd=project)
    after = {name: (project / f"Demo/{name}.lean").read_text("utf-8") for name in files}
    use = "import Demo.Low\nimport Demo.High\n#guard Fee.amount == 100\n"
    assert after == files | {"Use": use} and builds(project)


@pytest.mark.parametrize("following", ["end S", "open Nat", "variable (n : Nat)"])
def test_a_command_after_a_syntax_error_is_not_taken_for_its_proof(tmp_path, following):
    broken = "namespace S\ntheorem t (a : Nat) : a + 0 = a := by\n  rw [Nat.add_zer a\n  foo\n"
    rest = f"\n{following}\n\ntheorem other : 1 = 1 := rfl\n"
    file = write(tmp_path / "A.lean", broken + rest)
    assert sidelemma("repair", file.name, "--write", cwd=tmp_path).code == 0
    assert file.read_text().endswith(rest) and lean_messages(file) == []
