"""The native record, which is an M³-Bench gold or prediction record."""
