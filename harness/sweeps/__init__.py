"""Many jobs as one table."""
