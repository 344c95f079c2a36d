"""The gRPC server and its client."""

import os

# gRPC's core prints failures that we explain better. It reads this once, when it is first used.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
