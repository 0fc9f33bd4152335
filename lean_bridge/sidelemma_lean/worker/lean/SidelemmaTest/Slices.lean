import SidelemmaTest.Harness

axiom Key : Type
axiom Table : Type
axiom Table.get : Table → Key → List Key
axiom Table.put : Table → Key → List Key → Table
axiom Table.map : Table → (List Key → List Key) → Table
axiom get_put_same (t : Table) (i j : Key) (v) (h : i = j) : (t.put i v).get j = v
axiom get_put_other (t : Table) (i j : Key) (v) (h : i ≠ j) : (t.put i v).get j = t.get j
axiom get_map (t : Table) (f) (i : Key) : (t.map f).get i = f (t.get i)

/-- info: grind +splitImp [get_map, get_put_other, get_put_same] -/
#guard_msgs in
#prove with slices (t : Table) (f) (i j : Key) (v) :
  ((t.put i v).map f).get j = ((t.map f).put i (f v)).get j

run_meta do
  let laws := [``Nat.add_comm, ``Int.mul_assoc, ``Nat.le_trans, ``Eq.symm]
  let lemmas := [``Nat.mul_le_mul, ``Nat.mul_sub, ``Nat.pow_succ, ``List.append_assoc, ``get_map]
  guard ((← (laws ++ lemmas).filterM (Sidelemma.Premises.isNewToGrind ·)) == lemmas)
