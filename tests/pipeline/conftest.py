"""Real Nextflow, in its oldest supported release and with the strict parser."""

import os
import re
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATIENCE = 300  # seconds; a run that hangs must fail its test
RELEASES = {
    "oldest": {"NXF_VER": "24.10.0", "NXF_SYNTAX_PARSER": "v1"},
    "newer": {"NXF_VER": "25.04.4", "NXF_SYNTAX_PARSER": "v1"},
    "strict": {"NXF_VER": "25.04.4", "NXF_SYNTAX_PARSER": "v2"},
}


@dataclass
class Run:
    status: int
    output: str

    def tasks(self, state="Submitted"):
        """Such as `FIRST_PASS (S1.1)` and `NETWORK`."""
        found = re.findall(rf"\] {state} process > (?:\w+:)*(.+)", self.output)
        return sorted(re.sub(r" \(\d+\)$", "", task) for task in found)

    def processes(self):
        return {task.split()[0] for task in self.tasks()}


@dataclass
class Nextflow:
    release: str
    folder: Path

    @property
    def results(self):
        return self.folder / "results"

    def start(self, *words):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return subprocess.Popen(
            [ROOT / ".ci" / "nextflow", *map(str, words)],
            cwd=self.folder,
            env=os.environ | RELEASES[self.release] | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def call(self, *words, status=0, until=None):
        """`until` is asked after each line of output whether to kill Nextflow and its tasks."""
        run = Run(0, "")
        with self.start(*words) as process:
            watchdog = threading.Timer(PATIENCE, os.killpg, (process.pid, signal.SIGTERM))
            watchdog.start()
            try:
                for line in process.stdout:
                    run.output += line
                    if until and until(run):
                        break
                else:
                    process.wait()
            finally:
                watchdog.cancel()
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        run.status = process.returncode
        assert run.status == (-signal.SIGKILL if until else status), run.output
        return run

    def run(self, *words, **more):
        return self.call("run", ROOT, "-ansi-log", "false", *words, **more)


@pytest.fixture(scope="session")
def nextflow(program, tmp_path_factory):
    """`nextflow("strict")` launches that release in a new folder."""
    for name in ("java", "mvn"):
        program(name)
    return lambda release: Nextflow(release, tmp_path_factory.mktemp(release))
