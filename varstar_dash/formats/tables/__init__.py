"""A user's table in any format. The way in is `reader`."""
