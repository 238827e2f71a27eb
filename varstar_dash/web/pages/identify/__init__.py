"""The Identify page: drop files, and see their periods, classes and places in a reference."""
