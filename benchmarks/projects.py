"""Generated Lake projects, and timing a command on one."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

SIDELEMMA = [sys.executable, "-m", "sidelemma"]


@dataclass(frozen=True)
class Timed:
    seconds: float
    cpu: float
    code: int
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu:.1f} s of CPU)"


def timed(folder: Path, *command: str) -> Timed:
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    seconds, after = time.perf_counter() - start, os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Timed(seconds, cpu, done.returncode, done.stdout)


def write_project(folder: Path, modules: dict[str, str]) -> Path:
    (folder / "Gen").mkdir(parents=True)
    library = '[[lean_lib]]\nname = "Gen"\nglobs = ["Gen.+"]\n'
    (folder / "lakefile.toml").write_text(f'name = "gen"\ndefaultTargets = ["Gen"]\n{library}')
    for name, text in modules.items():
        (folder / "Gen" / f"{name}.lean").write_text(text, "utf-8")
    return folder


def module(number: int, is_proved: bool = True) -> str:
    """Two definitions and ten theorems. The imports form a binary tree, from module 0."""
    parent, k = (number - 1) // 2, number + 2
    theorems = [
        (": total [] = 0", "rfl"),
        ("(n : Nat) : n ≤ step n", "simp only [step]; omega"),
        ("(a b : Nat) (h : a ≤ b) : step a ≤ step b", "simp only [step]; omega"),
        ("(x : Nat) : total [x] = step x", "simp [total]"),
        (
            "(xs ys : List Nat) : total (xs ++ ys) = total xs + total ys",
            "induction xs <;> simp_all [total, Nat.add_assoc]",
        ),
        (
            "(xs : List Nat) : total xs.reverse = total xs",
            "induction xs <;> simp_all [total, t4, Nat.add_comm]",
        ),
        (
            "(xs : List Nat) : xs.length ≤ total xs",
            "induction xs <;> simp_all [total, step] <;> omega",
        ),
        (f": step 3 = {k + 3}", "decide"),
        ("(p q : Prop) (h : p ∧ q) : q ∧ p", "exact ⟨h.2, h.1⟩"),
        ("(n : Nat) : n + 0 = n", f"exact M{parent}.t9 n" if number else "rfl"),
    ]
    lines = [f"import Gen.M{parent}"] if number else []
    lines += [
        f"namespace M{number}",
        f"def step (n : Nat) := n + {k}",
        "def total : List Nat → Nat\n  | [] => 0\n  | x :: xs => step x + total xs",
    ]
    for index, (claim, proof) in enumerate(theorems):
        lines.append(f"theorem t{index} {claim} := by\n  {proof if is_proved else 'sorry'}")
    return "\n\n".join(lines) + "\n"
