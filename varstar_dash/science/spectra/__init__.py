"""Spectra on one grid, their lines, and the classifiers that use them."""
