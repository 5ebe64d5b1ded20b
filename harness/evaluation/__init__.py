"""From the methods' scores to figures, intervals and verdicts."""
