"""How a fitted model decides, as numbers. Nothing here draws."""
