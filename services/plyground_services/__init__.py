"""The gRPC server and the remote player."""
