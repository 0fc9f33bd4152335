"""Small projects, drawn from a seed, in which some changes are harmless and others are traps."""

import random
from dataclasses import dataclass, replace

from harness import lake_project

FILES = ("Base", "Mid", "Top")


@dataclass(frozen=True)
class Piece:
    """In its texts, `§` stands for a number that no other piece has."""

    declares: str
    uses: str = ""
    """Stands further down the file, or in a file that imports it."""
    target: str = ""
    """Text in the declaration `t§` that the command is to work on."""
    is_harmless: bool = True
    """Then the target must be gone afterwards."""
    typo: tuple[str, str] | None = None
    """Made once the project's meaning has been recorded."""

    def numbered(self, number):
        texts = {name: getattr(self, name) for name in ("declares", "uses", "target")}
        texts = {name: text.replace("§", str(number)) for name, text in texts.items()}
        typo = self.typo and tuple(text.replace("§", str(number)) for text in self.typo)
        return replace(self, **texts, typo=typo)


def _pin(said, name="t§"):
    return f"/-- info: '{name}' {said} -/\n#guard_msgs in #print axioms {name}"


SORRIED, CLEAN = "depends on axioms: [sorryAx]", "does not depend on any axioms"
PAD = "def pad§ (n : Nat) : Nat := n + 2\n"
RELIES_ON_DSIMP_NOT_FIRING = """\
theorem u§ (n : Nat) (f : Nat → Nat) (h : ∀ k, f (pad§ k) = k) : id (f (pad§ n)) = n := by
  dsimp
  rw [h]"""

BYSTANDERS = [
    Piece(
        "class C§ where\n  n : Nat\ninstance : C§ := ⟨1⟩\ninstance : C§ := ⟨§⟩", "def c§ := C§.n"
    ),
    Piece('macro "twice§ " x:term : term => `($x + $x)', "def m§ : Nat := twice§ 4"),
    Piece("structure D§ where\n  n : Nat := §", "def d§ : D§ := {}"),
    Piece('def p§ (xs : List Nat) : Nat := match xs with | [] => panic! "none" | x :: _ => x'),
    Piece("def k§ := §", "/-- info: k§ : Nat -/\n#guard_msgs in #check k§"),
]

PROVING = [
    Piece("theorem t§ (a b : Nat) : a + § + b = b + a + § := sorry", target="+ § := sorry"),
    Piece(
        PAD + "@[simp] theorem t§ (n : Nat) : pad§ n = n + 2 := sorry",
        RELIES_ON_DSIMP_NOT_FIRING,
        "pad§ n = n + 2 := sorry",
    ),
    Piece(
        "namespace N§\ndef size (n : Nat) := n + 1\nstructure t§ where\n  n : Nat\n"
        "  h§ : 0 < size n := by sorry\nend N§",
        "def s§ : N§.t§ := { n := 3 }",
        "h§ : 0 < size n := by sorry",
    ),
    Piece(
        "class K§ where\n  n : Nat\n  pos : 0 < n\ninstance t§ : K§ := ⟨§, sorry⟩",
        "def k§ := K§.n + 1",
        "⟨§, sorry⟩",
    ),
    Piece("theorem t§ : 1 < § + 1 := sorry", _pin(SORRIED), "§ + 1 := sorry", is_harmless=False),
    Piece(
        "theorem t§ : 1 < § + 2 := sorry\ntheorem v§ : 1 < § + 2 := t§",
        _pin(SORRIED, "v§"),
        "§ + 2 := sorry",
        is_harmless=False,
    ),
    Piece(
        "theorem t§ : 1 < § + 3 := sorry\n"
        'macro "#pinned§ " x:ident : command =>\n'
        f"  `(/-- info: 't§' {SORRIED} -/ #guard_msgs in #print axioms $x)",
        "#pinned§ t§",
        "§ + 3 := sorry",
        is_harmless=False,
    ),
    Piece(
        "def t§ (n : Nat) : { k : Nat // k - n < 2 } := ⟨n + 1, sorry⟩ -- §",
        "theorem u§ (n : Nat) (h : n + 1 = 1 + n) : (t§ n).val = 1 + n := by\n"
        "  unfold t§\n  rw [h]",
        "sorry⟩ -- §",
        is_harmless=False,
    ),
]

EXTRACTING = [
    Piece(
        "theorem t§ (a : Nat) : a ≤ a + § ∧ True := ⟨sorry, trivial⟩",
        target="§ ∧ True := ⟨sorry",
    ),
    Piece(
        "theorem t§ (a : Nat) : a ≤ § + a ∧ True := ⟨sorry, trivial⟩",
        "theorem t§_step : True := trivial",
        "§ + a ∧ True := ⟨sorry",
    ),
    Piece(
        "theorem t§ (a : Nat) : a ≤ § * a ∧ True := ⟨sorry, trivial⟩",
        "theorem u§ : t§_step = t§_step := rfl",
        "§ * a ∧ True := ⟨sorry",
        is_harmless=False,
    ),
    Piece(
        "theorem t§ (n : Nat) (hn : n < §) (f : Fin § → Nat) : f ⟨n, by omega⟩ < 9 ∨ n = 0 :=\n"
        "  .inl sorry -- §",
        target=".inl sorry -- §",
    ),
]

SHORTENING = [
    Piece(
        "theorem t§ (a b : Nat) : a + b + § = § + b + a := by\n"
        "  have dead§ : a + b = b + a := by omega\n  omega",
        target="dead§",
    ),
    Piece(
        PAD + "@[simp] theorem t§ (n : Nat) : pad§ n = n + 2 := by\n  show pad§ n = _\n  exact rfl",
        RELIES_ON_DSIMP_NOT_FIRING,
        "show pad§",
    ),
    Piece(
        PAD + "@[simp] theorem t§ (n : Nat) : pad§ n = n + 2 := (rfl)",
        RELIES_ON_DSIMP_NOT_FIRING,
        "pad§ n = n + 2 := (rfl)",
        is_harmless=False,
    ),
    Piece(
        "theorem t§ (p : Prop) (h : p) : p := by\n"
        "  have dead§ := propext (iff_true_intro h)\n  exact h",
        _pin("depends on axioms: [propext]"),
        "dead§",
        is_harmless=False,
    ),
]

_RENAMED = (
    "theorem new§ (p : Prop) : p → p := PROOF\n"
    '@[deprecated new§ (since := "2026")] theorem old§ (p : Prop) : p → p := id\n'
)
RENEWING = [
    Piece(
        _RENAMED.replace("PROOF", "id") + "theorem t§ : 1 = 1 → 1 = 1 := old§ _",
        _pin(CLEAN),
        ":= old§ _",
    ),
    Piece(
        _RENAMED.replace("PROOF", "id") + "def t§ : { n : Nat // n = n } := ⟨§, old§ _ rfl⟩",
        "def r§ := t§.val",
        "⟨§, old§",
    ),
    Piece(
        _RENAMED.replace("PROOF", "fun h => Classical.byContradiction (· h)")
        + "theorem t§ : 2 = 2 → 2 = 2 := old§ _",
        _pin(CLEAN),
        ":= old§ _",
        is_harmless=False,
    ),
]

MENDING = [
    Piece(
        "theorem t§ (a : Nat) : a + § = § + a := Nat.add_comm a §",
        "theorem u§ : 1 + § = § + 1 := t§ 1",
        "add_com a §",
        typo=("add_comm a §", "add_com a §"),
    ),
    Piece(
        "def t§ (a : Nat) : { n : Nat // a < n } := ⟨a + 1, Nat.lt_succ_self a⟩ -- §",
        "def r§ := (t§ 2).val",
        "lt_suc_self a⟩ -- §",
        typo=("lt_succ_self a⟩ -- §", "lt_suc_self a⟩ -- §"),
    ),
    Piece(
        PAD + "@[simp] theorem t§ (n : Nat) : pad§ n = n + 2 := by unfold pad§; rfl",
        RELIES_ON_DSIMP_NOT_FIRING,
        "gone§",
        typo=("by unfold pad§; rfl", "gone§ n"),
    ),
]

PIECES = {
    "prove": PROVING,
    "blueprint": [piece for piece in PROVING if "theorem t§" in piece.declares],
    "extract": EXTRACTING,
    "shorten": SHORTENING,
    "repair": RENEWING + MENDING,
    "explain": MENDING,
}


@dataclass(frozen=True)
class Placed:
    piece: Piece
    file: str
    name: str


@dataclass(frozen=True)
class Drawn:
    targets: list[Placed]
    has_old_import: bool
    """`Mid` imports a deprecated module, and the order of its imports decides on an instance."""


def _module(is_module, imports, body):
    lead = "public " if is_module else ""
    lines = [f"{lead}import Demo.{name}" for name in imports]
    if is_module:
        lines = ["module", *lines]
        body = ["@[expose] public section", *body] if body else body
    return "\n".join(lines) + "\n\n" + "\n\n".join(body) + "\n"


def draw(folder, seed, command):
    chance = random.Random(seed)
    is_module, has_old_import = chance.random() < 0.4, command == "repair" and chance.random() < 0.6
    harmless = [piece for piece in PIECES[command] if piece.is_harmless]
    chosen = [chance.choice(harmless), *chance.choices(PIECES[command], k=2)]
    chosen += chance.sample(BYSTANDERS, 3)
    if any(piece.typo for piece in chosen):  # What never compiled has no messages to keep.
        chosen = [piece for piece in chosen if piece.is_harmless]
    chance.shuffle(chosen)
    bodies, uses, targets = {name: [] for name in FILES}, {name: [] for name in FILES}, []
    for number, piece in enumerate(chosen, 11):
        piece, level = piece.numbered(number), chance.randrange(2)
        bodies[FILES[level]].append(piece.declares)
        uses[FILES[chance.randrange(level, 3)]].append(piece.uses)
        if piece.target:
            targets.append(Placed(piece, FILES[level], f"t{number}"))
    imports = {"Base": [], "Mid": ["Base"], "Top": ["Mid"]}
    others = {}
    if has_old_import:
        imports["Mid"] += chance.sample(["Old", "High", "Low"], 3)
        uses[chance.choice(FILES[1:])].append("def fee := Fee.amount")
        others = {
            "Fee": _module(is_module, [], ["class Fee where\n  amount : Nat"]),
            "Low": _module(is_module, ["Fee"], ["instance low : Fee := ⟨1⟩"]),
            "High": _module(is_module, ["Fee"], ["instance high : Fee := ⟨100⟩"]),
            "Old": _module(is_module, ["Low"], []) + 'deprecated_module (since := "2026-01-01")\n',
        }
    files = {
        name: _module(is_module, imports[name], [*bodies[name], *filter(None, uses[name])])
        for name in FILES
    }
    lake_project(folder, files | others)
    if chance.random() < 0.2:
        for file in (folder / "Demo").iterdir():
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    return Drawn(targets, has_old_import)
