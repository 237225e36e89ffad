"""Significance, the verdict, and the comparison with a baseline."""
