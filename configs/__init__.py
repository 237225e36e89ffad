"""Ready-to-run example configs."""
