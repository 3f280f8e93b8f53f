"""The entry point: picks the command, and turns expected failures into one line and an exit code."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from splicewire import __version__
from splicewire.errors import SplicewireError

# Each is a module here with `add_arguments(parser)` and `run(arguments)`, which imports what is heavy.
COMMANDS = {
    "demo": "simulate a small study and run everything on it",
    "run": "go from tables or counts to a network, its validation and a report",
    "simulate": "write a study with planted truth",
    "count": "count one sample's junctions and genes in a BAM, CRAM or SAM file",
    "quantify": "turn counts, alignments or probes into PSI and expression",
    "network": "fit the network of events and regulators",
    "graph": "find a network's modules, key regulators and enriched terms",
    "validate": "test a network against knock-downs",
    "targets": "find the direct targets of one protein from CLIP, motifs and splicing",
    "influence": "find which gene groups drive which in time courses",
    "report": "write report.html from result folders",
    "serve": "host the gRPC services",
    "prepare": "do the small steps between the Nextflow pipeline's tasks",
}


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """The parser, with the arguments of one command only, so that no other is imported."""
    parser = argparse.ArgumentParser(
        "splicewire", description="Find which RNA-binding proteins regulate which exons."
    )
    parser.add_argument("--version", action="version", version=f"splicewire {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        sub = commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.", allow_abbrev=False
        )
        if name == command:
            import_module(f"splicewire.cli.{name}").add_arguments(sub)
            sub.add_argument("--debug", action="store_true", help="show a traceback on failure")
    return parser


def main(words: Sequence[str]) -> int:
    try:
        arguments = build_parser(words[0] if words else None).parse_args(words)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        import_module(f"splicewire.cli.{arguments.command}").run(arguments)
    except (Exception, KeyboardInterrupt) as error:
        if arguments.debug:
            raise
        code, message = _explain(error)
        print(f"splicewire {arguments.command}: {message}", file=sys.stderr)
        return code
    return 0


def _explain(error: BaseException) -> tuple[int, str]:
    match error:
        case SplicewireError():
            return error.exit_code, str(error)
        case KeyboardInterrupt():
            return 130, "interrupted."
        case MemoryError():
            return 1, "out of memory. Use fewer events or samples, or a larger machine."
        case OSError():
            return (
                1,
                f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.",
            )
    return (
        1,
        f"a fault in splicewire ({type(error).__name__}: {error}). Please report it, with the output of --debug.",
    )


def entry() -> None:
    # Our own threads do the parallel work, and an idle BLAS pool would only spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # igraph would spend 0.3 s importing it where it is installed, for plots that we never draw.
    sys.modules["matplotlib"] = None  # type: ignore[assignment]
    gc.set_threshold(
        200_000
    )  # imports make many objects and no garbage; by default they spend a tenth on collecting
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = main(sys.argv[1:])
    sys.stdout.flush()
    sys.stderr.flush()
    # Everything is closed by now, and unloading the compiler takes longer than a small command does.
    os._exit(code)


# CPython maps and unmaps a 16 KB piece of its frame stack whenever a call crosses into it, which the depth of
# an import can make happen 15,000 times. A frame this large gets a piece with room for all the calls above it.
entry.__code__ = entry.__code__.replace(co_stacksize=40_000)
