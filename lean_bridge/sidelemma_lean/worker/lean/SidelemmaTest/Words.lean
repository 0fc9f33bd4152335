import SidelemmaTest.Harness

-- It rests on native evaluation, which the user has to admit.
/-- info: (not available) -/
#guard_msgs in
#moves bv_decide (x : BitVec 8) : x &&& x = x

/-- info: bv_omega -/
#guard_msgs in
#moves bv_omega (x y : BitVec 8) (h : x < y) : x ≤ y

/--
info: apply UInt8.eq_of_toBitVec_eq <;>
  simp only [UInt8.toBitVec_and, UInt8.toBitVec_or, UInt8.toBitVec_xor, UInt8.toBitVec_not, UInt8.toBitVec_shiftLeft, UInt8.toBitVec_shiftRight, UInt8.toBitVec_ofNat] <;>
  grind
apply UInt8.eq_of_toBitVec_eq <;>
  simp only [UInt8.toBitVec_and, UInt8.toBitVec_or, UInt8.toBitVec_xor, UInt8.toBitVec_not, UInt8.toBitVec_shiftLeft, UInt8.toBitVec_shiftRight, UInt8.toBitVec_ofNat] <;>
  ext i <;>
  simp <;>
  grind
apply UInt8.eq_of_toBitVec_eq <;>
  simp only [UInt8.toBitVec_and, UInt8.toBitVec_or, UInt8.toBitVec_xor, UInt8.toBitVec_not, UInt8.toBitVec_shiftLeft, UInt8.toBitVec_shiftRight, UInt8.toBitVec_ofNat] <;>
  apply BitVec.eq_of_getLsbD_eq <;>
  simp [Nat.forall_lt_succ_right]
-/
#guard_msgs in
#moves bits (x y : UInt8) : x &&& y ||| y = y

/--
info: simp only [show ∀ n : Nat, n &&& 15 = n % 16 from (Nat.and_two_pow_sub_one_eq_mod · 4)] <;>
  omega
simp only [show ∀ n : Nat, n &&& 15 = n % 16 from (Nat.and_two_pow_sub_one_eq_mod · 4)]
-/
#guard_msgs in
#moves masks (n : Nat) : n &&& 15 < 16

#guard_msgs (drop info) in
#prove with masks (w : UInt32) : (w &&& 0xFF).toNat + 256 * (w >>> 8).toNat = w.toNat

#guard_msgs (drop info) in
#prove with masks (low high : Nat) (h : low < 16) : (low ||| high <<< 4) / 16 = high

#guard_msgs (drop info) in
#prove with bits (w : UInt16) : (w >>> 12).toUInt8.toUInt16 <<< 12 ||| (w &&& 0xFFF) = w

/-- info: simp_all [← ByteArray.size_data, ByteArray.getElem_eq_getElem_data] -/
#guard_msgs in
#moves bytes (a b : ByteArray) (i : Nat) (h : i < b.size) : (a ++ b)[a.size + i]! = b[i]!

/-- info: simp_all [UInt8.lt_iff_toNat_lt, UInt8.le_iff_toNat_le, ← UInt8.toNat_inj] -/
#guard_msgs in
#moves words_as_numbers (a b : UInt8) (h : a < b) : a ≤ b

-- The word is only stored, so there is nothing to compare.
/-- info: (no moves) -/
#guard_msgs in
#moves words_as_numbers (a : UInt8) (xs : List UInt8) : xs.length < (a :: xs).length
