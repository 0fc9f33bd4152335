"""From a problem in words to an answer, a statement and a proof."""
