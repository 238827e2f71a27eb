"""A user's own catalogue and light curves."""
