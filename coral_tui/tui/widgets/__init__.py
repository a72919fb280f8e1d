"""The parts of the fleet screen. They draw snapshots and do no I/O."""
