/-! Books on a shelf. -/

structure Book where
  title : String
  pages : Nat

/-- How many pages stand on a shelf. -/
def totalPages : List Book → Nat
  | [] => 0
  | book :: rest => book.pages + totalPages rest

theorem totalPages_append (left right : List Book) :
    totalPages (left ++ right) = totalPages left + totalPages right := by
  sorry

theorem totalPages_reverse (shelf : List Book) : totalPages shelf.reverse = totalPages shelf := by
  sorry

/-- The place in the middle of a shelf that is not empty. -/
def middle (shelf : Array Book) (h : 0 < shelf.size) : Fin shelf.size :=
  ⟨shelf.size / 2, sorry⟩
