"""From raw photometry to a published collection. Every source calls `build`."""
