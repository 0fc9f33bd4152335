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

theorem finite_induction (s : Multiset ℕ) : 3 * (s.map (· / 3)).sum ≤ s.sum := by sorry

def Near (s : ℕ → ℚ) (a : ℚ) : Prop := ∀ ε > 0, ∃ N, ∀ n ≥ N, |s n - a| < ε

theorem epsilon {s t a b} (hs : Near s a) (ht : Near t b) :
    Near (fun n => 2 * s n - 5 * t n) (2 * a - 5 * b) := by sorry

theorem estimate {s t a b} (hs : Near s a) (ht : Near t b) (h : ∀ n, s n ≤ t n) : a ≤ b := by sorry

theorem atoms (x : ℝ) (h : 0 < x) : Real.log x + 2 ≤ Real.exp x := by sorry

theorem defining_facts (x : ℝ) (h : 0 ≤ x) : √x ^ 5 = x ^ 2 * √x := by sorry

theorem given_functions (f : ℝ → ℝ) (h : ∀ x, f x = √x + 5) : f (f 16) = 8 := by sorry

theorem radicand (x : ℝ) : x ≤ √x * √x + x ^ 2 * √x := by sorry

theorem rounding : ⌊√7 + √11⌋ = 5 := by sorry

theorem logarithms : Real.logb 4 32 + Real.log 12 = 5 / 2 + 2 * Real.log 2 + Real.log 3 := by sorry

theorem take_logarithms (x : ℝ) (h : (9 : ℝ) ^ x = 27 ^ (x - 1)) : x = 3 := by sorry

theorem exponentials (x y : ℝ) (h : Real.exp x = 3) (k : Real.exp y = 2) :
    Real.exp (2 * x - y) = 9 / 2 := by sorry

theorem roots (x : ℝ) (h : 0 ≤ x) : √(50 * x) + √(18 * x) + √(8 * x) + √(98 * x) = 17 * √2 * √x := by
  sorry

theorem squaring : {x : ℝ | √(x + 1) < 3} = {x | x < 8} := by sorry

theorem angles (x y : ℝ) : Real.sin (x + y) * Real.sin (x - y) = Real.sin x ^ 2 - Real.sin y ^ 2 := by
  sorry

theorem complex_parts (z : ℂ) (h : z + 2 * starRingEnd ℂ z = 6 - Complex.I) : z.re + z.im = 3 := by
  sorry

open Filter Topology

theorem compose_limits {s : ℕ → ℝ} (h : Tendsto s atTop (𝓝 4)) :
    Tendsto (fun n => (s n + 1 / (n + 1)) / √(s n)) atTop (𝓝 (4 / √4)) := by sorry

def Lim (s : ℕ → ℝ) (a : ℝ) : Prop := ∀ ε > 0, ∃ N, ∀ n ≥ N, |s n - a| ≤ ε

theorem as_filters {s t a b} (hs : Lim s a) (ht : Lim t b) :
    Lim (fun n => s n ^ 2 * t n) (a ^ 2 * b) := by sorry

theorem as_epsilon {s : ℕ → ℝ} {a : ℝ} (h : Tendsto s atTop (𝓝 a)) :
    ∃ N, ∀ m ≥ N, ∀ n ≥ N, |s m - s n| < 1 := by sorry

theorem eventually {s t : ℕ → ℝ} (hs : Tendsto s atTop (𝓝 2)) (ht : ∀ᶠ n in atTop, s n = t n) :
    ∀ᶠ n in atTop, 1 < t n := by sorry

theorem continuity : Continuous fun x : ℝ => Real.sin x / (Real.exp x + x ^ 4) := by sorry

theorem least_bounds {A : Set ℝ} {a : ℝ} (h : IsGLB A a) : IsLUB {x | 1 - x ∈ A} (1 - a) := by sorry

theorem at_slack {A : Set ℝ} {a b : ℝ} (h : ∀ x, (∀ y ∈ A, y ≤ x) → a ≤ x)
    (k : ∀ y ∈ A, y + 1 ≤ b) : a + 1 ≤ b := by sorry

theorem exact {α : Type} (s t : Finset α) (h : s ⊂ t) : s.card < t.card := by sorry

theorem shifted_sums (f : ℤ → ℝ) (a b : ℤ) :
    ∑ i ∈ Finset.Ioc a b, f (i + 3) = ∑ i ∈ Finset.Icc (a + 4) (b + 3), f i := by sorry

theorem joined_sums (f : ℤ → ℝ) (a : ℤ) (h : 0 ≤ a) :
    ∑ i ∈ Finset.Ico (-a) 0, f i + ∑ i ∈ Finset.Icc 0 a, f i = ∑ i ∈ Finset.Icc (-a) a, f i := by sorry

theorem linear_sums (s : Finset ℕ) (f g : ℕ → ℝ) (h : ∑ i ∈ s, (3 * f i - g i) = 1)
    (k : ∑ i ∈ s, (f i + g i) = 7) : ∑ i ∈ s, f i = 2 := by sorry

theorem recurrences (u : ℕ → ℤ) (h0 : u 0 = 3) (h1 : u 1 = 5) (h : ∀ n, u (n + 2) = u (n + 1) - u n) :
    u 1000 = -5 := by sorry

theorem whole_bounds (n : ℕ) (h : (n : ℝ) < 17 / 3) (k : 9 / 2 < (n : ℝ)) : n = 5 := by sorry
