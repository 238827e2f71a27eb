"""Whether shape differs between two groups, or follows a number, at equal period."""
