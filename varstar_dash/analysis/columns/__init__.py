"""The quantities of a fit, and the columns that people add."""
