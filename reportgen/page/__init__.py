"""From records and figures to the page and the other output files."""
