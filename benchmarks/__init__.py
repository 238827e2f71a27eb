"""Each wait, timed beside the best plain use of a peer. Run with `make bench`."""
