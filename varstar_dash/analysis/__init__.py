"""The use cases, joining the store and the science. This is the Python API."""
