"""Reading the arithmetic in prose, with no model. Nothing here gives a verdict."""
