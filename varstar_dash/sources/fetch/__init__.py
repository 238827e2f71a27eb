"""Downloads from the surveys' archives."""
