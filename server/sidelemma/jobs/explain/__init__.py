"""Whether an error is in the mathematics or in the Lean. It uses the stages of `repair`."""
