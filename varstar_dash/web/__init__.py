"""The Dash application: its factory, cache and access rules, and a folder per page."""
