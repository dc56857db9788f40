"""Digests, notices, pages and reports as text, through Jinja."""
