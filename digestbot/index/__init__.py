"""Keeps each list's threads, topics and scores current."""
