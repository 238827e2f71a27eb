"""Jumps and bends in a trend. The search starts in `search`."""
