"""Pure functions from archives and raw messages to threads of own words."""
