"""Whether the gateway stays right while its processes are killed and frozen."""
