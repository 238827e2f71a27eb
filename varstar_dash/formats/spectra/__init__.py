"""Spectra as text or FITS. The way in is `reader`."""
