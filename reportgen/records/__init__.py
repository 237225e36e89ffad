"""Frozen dataclasses of plain numbers: what stages hand on and the cache stores."""
