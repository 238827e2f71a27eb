"""The files of the OGLE archive."""
