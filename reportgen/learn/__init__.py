"""The model catalogue, preprocessing, fitting, search and scoring."""
