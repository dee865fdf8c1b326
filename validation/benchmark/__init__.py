"""Speed beside the peers, and how it scales. See docs/performance.md."""
