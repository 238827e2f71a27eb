"""Figures as plain functions that return Plotly dictionaries."""
