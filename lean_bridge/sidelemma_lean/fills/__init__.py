"""The text that goes into a hole, and how it is laid out there."""
