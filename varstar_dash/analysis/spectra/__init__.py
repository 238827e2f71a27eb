"""Sparse eigenspectra, and the classifiers built on them."""
