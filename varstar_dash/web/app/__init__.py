"""The factory, its workers and their warm-up. Nothing else imports a page."""
