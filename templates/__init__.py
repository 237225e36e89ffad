"""The page's templates, style, script and messages."""
