import SidelemmaTest.Harness

opaque Leads : Nat → Nat → Prop
axiom Leads.trans {a b c : Nat} (first : Leads a b) (second : Leads b c) : Leads a c
axiom leads_double (n : Nat) : Leads n (2 * n)

/--
info: exact Leads.trans (leads_double a) h
refine Leads.trans ?_ h
refine Leads.trans (Leads.trans (leads_double a) h) ?_
refine Leads.trans (Leads.trans (leads_double a) (leads_double (2 * a))) ?_
refine Leads.trans (Leads.trans (leads_double a) ?_) h
refine Leads.trans (Leads.trans ?_ (leads_double a)) h
refine Leads.trans ?_ (Leads.trans h ?_)
refine Leads.trans (Leads.trans (leads_double a) ?_) (Leads.trans h ?_)
-/
#guard_msgs in
#moves backchain (a b : Nat) (h : Leads (2 * a) b) : Leads a b

-- Nothing is left unknown here, so other rules apply the theorem.
/-- info: (no moves) -/
#guard_msgs in
#moves backchain (p q : Prop) (h : p → q) : q
