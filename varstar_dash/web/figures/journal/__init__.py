"""Redraw a figure with matplotlib, as a file fit for a journal.

Plotly's own export embeds WebGL plots as bitmaps, and has no PDF.
"""
