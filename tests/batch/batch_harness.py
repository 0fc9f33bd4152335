"""What the tests of batch mode share."""

import subprocess

from harness import sidelemma

LIST = """\
def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs
"""
NEEDS_SEARCH = "(xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by\n  sorry\n"


def git(folder, *arguments, stdin=None):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(["git", *who, *arguments], cwd=folder, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def commit(folder):
    git(folder, "init", "--quiet")
    (folder / ".git/info/exclude").write_text(".lake\n")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=state")


def check(folder, *arguments):
    return sidelemma("check", *arguments, "--format=json", cwd=folder)


def prove(folder, *arguments):
    return sidelemma("prove", *arguments, "--format=json", "--time=60", cwd=folder)


def by_name(run):
    return {result["declaration"]: result for result in run.results}


def statuses(run):
    return {name: result["status"] for name, result in by_name(run).items()}


def findings(run):
    return {r["declaration"]: r["rule"] for r in run.results if not r["accepted"]}
