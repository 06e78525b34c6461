"""Topic discovery with the shipped models, and its output files."""
