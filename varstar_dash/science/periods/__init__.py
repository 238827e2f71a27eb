"""The period search, which starts in `search`."""
