import Library.Shelf
import Library.Loans
import Library.Catalogue
