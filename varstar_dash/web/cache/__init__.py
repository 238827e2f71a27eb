"""Results and uploads, shared between workers."""
