"""Workers, the cache, and writing files safely."""
