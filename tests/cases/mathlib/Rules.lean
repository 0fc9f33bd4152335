import Mathlib

/-! Each open theorem is named after a rule that its proof must come from. -/

theorem products (x y z : ℝ) : x * y + 2 * y * z ≤ x ^ 2 + y ^ 2 + 2 * z ^ 2 := by sorry

theorem quotient (a b c : ℤ) (h : a * a = b + c) : a - 1 ∣ b + c - 1 := by sorry

theorem denominators (x : ℝ) (h : 0 < x) : 6 ≤ x + 9 / x := by sorry

theorem lift_casts (m n : ℕ) (h : (m : ℚ) / 3 + n = 7) (k : (m : ℚ) / 2 = n + 3) : m = 12 := by
  sorry

theorem last_term (n : ℕ) : ∑ i ∈ Finset.range n, (3 * i ^ 2 + 3 * i + 1) = n ^ 3 := by sorry

theorem last_factor (n : ℕ) (h : 5 ≤ n) : n * n + 1 ≤ 2 ^ n := by sorry

theorem evaluate (x : ℕ) (h : x + ∑ i ∈ Finset.range 40, i ^ 2 = 20600) : x = 60 := by sorry

theorem intervals (a b : ℤ) (ha : 1 < a) (hb : a < b) (h : a * b + a = 33) : b = 10 := by sorry

theorem divisors (d : ℕ) (h : d ∣ 221) (k : d % 4 = 3) : False := by sorry

theorem remainders (n : ℤ) : 5 ∣ n ^ 5 - n := by sorry

theorem periods (n : ℕ) : ¬ 13 ∣ 3 ^ n + 1 := by sorry

theorem absolute_values (x y : ℝ) (h : |x - y| + |y| ≤ 3) : x ^ 2 ≤ 9 := by sorry

theorem list_members (s : Finset ℕ) (h : ∀ n, n ∈ s ↔ n ∣ 15) : ∑ n ∈ s, n = 24 := by sorry

theorem at_numerals (a b : ℝ) (h : ∀ x, (x + a) * (x + b) = x ^ 2 + 7 * x + 10) : a + b = 7 := by
  sorry

theorem finite_induction (s : Multiset ℕ) : s.sum + 1 ≤ (s.map (· + 1)).prod := by sorry

def Near (s : ℕ → ℚ) (a : ℚ) : Prop := ∀ ε > 0, ∃ N, ∀ n ≥ N, |s n - a| < ε

theorem epsilon {s t a b} (hs : Near s a) (ht : Near t b) :
    Near (fun n => 2 * s n - 5 * t n) (2 * a - 5 * b) := by sorry

theorem estimate {s t a b} (hs : Near s a) (ht : Near t b) (h : ∀ n, s n ≤ t n) : a ≤ b := by sorry

theorem exact {α : Type} (s t : Finset α) (h : s ⊂ t) : s.card < t.card := by sorry
