"""The gRPC codec, server and client."""
