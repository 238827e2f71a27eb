"""Where collections come from: import, download and simulation."""
