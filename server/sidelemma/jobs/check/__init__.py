"""What each declaration rests on: of a project for CI, and of one text for an editor."""
