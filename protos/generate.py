"""Write the Python stubs of these protos: `python protos/generate.py [FOLDER]`. Needs grpcio-tools."""

import sys
from pathlib import Path

from grpc_tools import protoc

PROTOS = Path(__file__).parent

if __name__ == "__main__":
    target = sys.argv[1] if sys.argv[1:] else PROTOS.parent / "services"
    sources = sorted(map(str, PROTOS.rglob("*.proto")))
    # Messages only: the server and the client make their methods from the descriptors.
    sys.exit(
        protoc.main(["protoc", f"-I{PROTOS}", f"--python_out={target}", f"--pyi_out={target}", *sources])
    )
