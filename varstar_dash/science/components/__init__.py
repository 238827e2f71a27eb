"""Principal and independent components of light curves."""
