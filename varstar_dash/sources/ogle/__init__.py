"""A copy of the OGLE archive on this machine."""
