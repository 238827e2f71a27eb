"""Sparse PCA by difference-of-convex programming."""
