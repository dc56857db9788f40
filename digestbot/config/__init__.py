"""The settings, each with its explanation."""
