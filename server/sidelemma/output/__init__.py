"""What front ends share: results as text and JSON, and source files on disk."""
