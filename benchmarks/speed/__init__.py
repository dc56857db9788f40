"""digestbot's speed and memory, beside its peers. `docs/performance.md` holds the last results."""
