"""Messages generated from protos/splicewire/v1 by protos/generate.py."""
