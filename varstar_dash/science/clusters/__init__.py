"""Partitions of stars, and how to judge them."""
