"""Simulated stars and spectra."""
