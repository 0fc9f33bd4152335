"""Many files at once, with no one watching: the gate, the prover over a project, and clusters."""
