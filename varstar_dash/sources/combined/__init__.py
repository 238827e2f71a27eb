"""Collections made of others."""
