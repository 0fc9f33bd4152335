import SidelemmaTest.Harness

opaque Leads : Nat → Nat → Prop
axiom Leads.trans {a b c : Nat} (first : Leads a b) (second : Leads b c) : Leads a c
axiom leads_double (n : Nat) : Leads n (2 * n)

/--
info: exact Leads.trans (leads_double _) h
refine Leads.trans ?_ h
refine Leads.trans (Leads.trans (leads_double _) h) ?_
refine Leads.trans (Leads.trans (leads_double _) (leads_double _)) ?_
refine Leads.trans (Leads.trans (leads_double _) ?_) h
refine Leads.trans (Leads.trans ?_ (leads_double _)) h
refine Leads.trans (Leads.trans ?_ h) ?_
refine Leads.trans ?_ (Leads.trans h ?_)
refine Leads.trans (Leads.trans (Leads.trans (leads_double _) ?_) h) ?_
refine Leads.trans (Leads.trans (Leads.trans ?_ h) ?_) h
-/
#guard_msgs in
#moves backchain (a b : Nat) (h : Leads (2 * a) b) : Leads a b

-- Nothing is left unknown here, so other rules apply the theorem.
/-- info: (no moves) -/
#guard_msgs in
#moves backchain (p q : Prop) (h : p → q) : q

inductive Path (edge : Nat → Nat → Prop) : Nat → Nat → Prop
  | here : Path edge a a
  | via : edge a b → Path edge b c → Path edge a c

inductive Splits : List Nat → Nat → Prop
  | any : Splits xs n → Splits xs (n + 1)

@[irreducible] def Before (a b : Nat) := a < b
instance : Trans Before Before Before := ⟨by unfold Before; omega⟩

-- The witness and the middle terms are chosen late.
/-- info: exact ⟨_, ⟨.via h (.via (k _) .here), rfl⟩⟩ -/
#guard_msgs in
#moves derive (e : Nat → Nat → Prop) (h : e 1 2) (k : ∀ n, e 2 n) : ∃ m, Path e 1 m ∧ m = 7

/-- info: (no moves) -/
#guard_msgs in
#moves derive (e : Nat → Nat → Prop) (h : e 1 2) : Path e 2 1

-- `xs` can only be `[]`.
/-- info: exact h _ -/
#guard_msgs in
#moves derive (zs : List Nat) (h : ∀ xs, Splits (xs ++ zs) xs.length) : Splits zs 0

/--
info: refine trans h ?_
refine trans (trans ?_ h) ?_
refine trans ?_ (trans h ?_)
refine trans (trans (trans h ?_) h) ?_
refine trans (trans h ?_) (trans h ?_)
-/
#guard_msgs in
#moves backchain (a b c : Nat) (h : Before a b) : Before a c

-- The witness of one fact is the argument of the next.
/--
info: obtain ⟨m, h₁⟩ := h a
obtain ⟨n, h₂⟩ := h m
exact ⟨_, ⟨_, ⟨h₁.left, ⟨h₂.left, .via h₁.left (.via h₂.left .here)⟩⟩⟩⟩
-/
#guard_msgs in
#prove with derive (e : Nat → Nat → Prop) (h : ∀ n, ∃ m, e n m ∧ 0 < m) (a : Nat) :
  ∃ b c, e a b ∧ e b c ∧ Path e a c

/-- info: exact Leads.trans (leads_double _) (Leads.trans (leads_double _) h) -/
#guard_msgs in
#moves derive_further (a b : Nat) (h : Leads (2 * (2 * a)) b) : Leads a b

def Implies (p q : Nat → Prop) := ∀ n, p n → q n
instance : LE (Nat → Prop) := ⟨Implies⟩

-- A relation of a class is used as the universal claim that it stands for.
/-- info: exact h _ k -/
#guard_msgs in
#moves derive (e : Nat → Nat → Prop) (h : Path e 1 ≤ Path e 2) (k : Path e 1 5) : Path e 2 5
