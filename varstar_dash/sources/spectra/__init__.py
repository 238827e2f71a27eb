"""A user's own spectra."""
