"""Computing the terms that Lean's arithmetic tactics need. Nothing here is trusted."""
