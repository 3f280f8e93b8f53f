"""The gRPC services: their codec, server and client."""

import os

# Or gRPC writes remarks of its own to stderr, about failures that we report in full.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
