"""Jobs that are made of searches: attributing errors, and solving problems that come in words."""
