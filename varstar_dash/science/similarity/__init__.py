"""Distances between light curves: which are alike, and which are odd."""
