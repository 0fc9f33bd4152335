"""Breaking a theorem into lemmas, and the graph of what it rests on."""
