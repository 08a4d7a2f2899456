"""Dense networks on plain arrays."""
