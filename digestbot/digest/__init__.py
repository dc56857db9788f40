"""Decides whose digest is due, and what goes into it."""
