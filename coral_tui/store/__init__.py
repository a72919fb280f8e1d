"""Everything kept on disk, and all SQL."""
