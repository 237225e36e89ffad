"""Plans the fits of a config, runs them, and gathers their records."""
