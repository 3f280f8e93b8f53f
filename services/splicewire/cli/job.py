"""What a running command works with: an output folder, the operations, a progress display."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import splicewire
from splicewire.cli.progress import progress_display
from splicewire.options.base import Options
from splicewire.work import Progress

if TYPE_CHECKING:
    from splicewire.formats.output import Inputs, Output
    from splicewire.model.result import Result


@dataclass
class Job:
    arguments: argparse.Namespace
    output: "Output"
    operations: Any  # the package itself, or a Client: their six operations have the same signatures
    progress: Progress
    closing: list[str] = field(default_factory=list)

    def save(
        self,
        step: str,
        result: "Result",
        options: Options,
        inputs: "Inputs",
        headline: str,
    ) -> None:
        """Add a step's result to the folder, and its headline and notes to the closing summary."""
        self.output.add(step, result, options, inputs)
        self.closing += [headline, *(f"  Note: {note}" for note in result.summary.get("notes", ()))]


@contextmanager
def start(arguments: argparse.Namespace) -> Iterator[Job]:
    """Nothing in the output folder changes unless the block ends without an error."""
    if (getattr(arguments, "threads", None) or 0) > 0:
        os.environ["POLARS_MAX_THREADS"] = str(arguments.threads)
    with ExitStack() as stack:
        progress = stack.enter_context(progress_display())
        from splicewire.formats.output import Output

        output = stack.enter_context(Output(arguments.output))
        operations: Any = splicewire
        if getattr(arguments, "server", None):
            from splicewire.rpc.connect import connect

            operations = stack.enter_context(
                connect(
                    arguments.server,
                    token_file=arguments.token_file,
                    ca_file=arguments.ca_file,
                    deadline=arguments.deadline,
                )
            )
        job = Job(arguments, output, operations, progress)
        yield job
    print(*job.closing, f"Results are in {arguments.output}", sep="\n", file=sys.stderr)
