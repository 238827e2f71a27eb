"""Access, responses and downloads."""
