"""The config's schema, and YAML with line numbers."""
