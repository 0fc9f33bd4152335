import Library.Shelf

/-! A catalogue, kept as a binary tree. -/

inductive Catalogue where
  | empty
  | node (left : Catalogue) (book : Book) (right : Catalogue)

namespace Catalogue

def books : Catalogue → List Book
  | empty => []
  | node left book right => left.books ++ book :: right.books

def pages : Catalogue → Nat
  | empty => 0
  | node left book right => left.pages + book.pages + right.pages

def mirror : Catalogue → Catalogue
  | empty => empty
  | node left book right => node right.mirror book left.mirror

theorem books_mirror (catalogue : Catalogue) : catalogue.mirror.books = catalogue.books.reverse := by
  sorry

/-- This needs `totalPages_append`, which is proved in the same run. -/
theorem totalPages_books (catalogue : Catalogue) : totalPages catalogue.books = catalogue.pages := by
  sorry

end Catalogue
