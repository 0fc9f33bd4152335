import SidelemmaTest.Harness

def sumOnto : List Nat → Nat → Nat
  | [], total => total
  | x :: xs, total => sumOnto xs (total + x)

/--
info: induction xs generalizing n
induction n generalizing xs
-/
#guard_msgs in
#moves induction (n : Nat) (xs : List Nat) : sumOnto xs n = n + xs.sum

/-- info: induction xs generalizing n <;> grind [sumOnto] -/
#guard_msgs in
#prove with induction without fun_induction, idioms
  (xs : List Nat) (n : Nat) : sumOnto xs n = n + xs.sum

def halve (n : Nat) : Nat := if n < 2 then 0 else halve (n - 2) + 1

/-- info: fun_induction halve <;> omega -/
#guard_msgs in
#prove with fun_induction without strong_induction (n : Nat) : halve n = n / 2

inductive Steps : Nat → Nat → Prop
  | stay (n : Nat) : Steps n n
  | hop {a b : Nat} : Steps a b → Steps a (b + 3)

/-- info: induction h <;> simp_all -/
#guard_msgs in
#prove with rule_induction (b : Nat) (h : Steps 1 b) : b % 3 = 1

inductive Folder where
  | mk (files : Nat) (inside : List Folder)

mutual
def Folder.total : Folder → Nat
  | .mk files inside => files + totalAll inside
def totalAll : List Folder → Nat
  | [] => 0
  | f :: rest => f.total + totalAll rest
end

mutual
def Folder.twice : Folder → Nat
  | .mk files inside => 2 * files + twiceAll inside
def twiceAll : List Folder → Nat
  | [] => 0
  | f :: rest => f.twice + twiceAll rest
end

/--
info: induction f using Folder.rec (motive_2 := fun xs => twiceAll xs = 2 * totalAll xs) <;>
  grind [Folder.twice, Folder.total, twiceAll, totalAll]
-/
#guard_msgs in
#prove with mutual_induction (f : Folder) : f.twice = 2 * f.total

/--
info: induction n using Nat.strongRecOn with | _ n ih => ?_
rcases n with _ | _ | n <;> grind [halve]
induction n using Nat.strongRecOn
-/
#guard_msgs in
#moves strong_induction (n : Nat) : halve n = n / 2

def putAt (key : Nat) (seen : Nat) : List Nat → Nat
  | [] => seen
  | x :: xs => if x = key then seen else putAt key (seen + 1) xs

-- `key` is handed on as it is, so the induction hypothesis need not hold for other keys.
/--
info: induction xs generalizing seen
induction key generalizing xs seen
induction seen generalizing xs
-/
#guard_msgs in
#moves induction (xs : List Nat) (key seen : Nat) : seen ≤ putAt key seen xs

-- The library defines `mapM` by a loop, and says by a lemma that it follows the list.
/--
info: induction xs generalizing ys
induction ys generalizing xs
-/
#guard_msgs in
#moves induction (f : Nat → Option Nat) (ys xs : List Nat) (h : xs.mapM f = some ys) :
  ∃ n, ys.take n = ys
