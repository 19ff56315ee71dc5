"""Speed and memory, for the figures in docs/performance.md. Run these on an idle machine."""
