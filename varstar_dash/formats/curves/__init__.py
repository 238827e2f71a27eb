"""Light curves in a table. The way in is `reader`."""
