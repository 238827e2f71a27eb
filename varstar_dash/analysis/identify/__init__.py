"""The period and class of new stars."""
