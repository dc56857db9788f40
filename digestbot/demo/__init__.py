"""Runs the real service on a week of mail, in a folder of its own."""
