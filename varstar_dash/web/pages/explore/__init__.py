"""The Explore page: refit a choice of stars and study it in linked plots."""
