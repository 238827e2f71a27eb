"""The server under the pages: access, cache, background jobs and downloads."""
