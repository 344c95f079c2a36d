"""Version 1. `make protos` generates it from `protos/`."""
