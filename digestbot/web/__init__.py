"""Pages, feeds and one-click links."""
