"""PCA, ICA and clusters of light-curve shapes."""
