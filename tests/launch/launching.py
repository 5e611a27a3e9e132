"""Running mpiexec as a user would, and checking what comes of it."""

import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"]).resolve()
MPIEXEC = str(BUILD / "bin/mpiexec")
ACTOR = str(BUILD / "tests/bin/actor")
PATIENCE_S = 30
FOR_EVER = "sleep=100000"
os.environ["SLUICE_RECORDS"] = "none"


def run(*command, env=None, **options):
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    options.setdefault("text", True)
    options.setdefault("timeout", 3 * PATIENCE_S)
    return subprocess.run(list(map(str, command)), env=os.environ | (env or {}), **options)


def mpiexec(*words, **options):
    return run(MPIEXEC, *words, **options)


def process_status(pid):
    """The fields of /proc/PID/status; none if there is no such process."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return {}
    return {name: value.strip() for name, value in (line.split(":", 1) for line in lines)}


def state(pid):
    return process_status(pid).get("State", "Z")[0]


class LaunchTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name, text, mode=0o755):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def start(self, *words, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        job = subprocess.Popen([MPIEXEC, *map(str, words)], text=True, **(pipes | options))
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.kill)
        return job

    def finish(self, job):
        output, errors = job.communicate(timeout=PATIENCE_S)
        return subprocess.CompletedProcess(job.args, job.returncode, output, errors)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited in vain")
            time.sleep(0.005)

    def assert_prints(self, done, lines):
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(sorted(done.stdout.splitlines()), sorted(lines))

    def assert_fails(self, done, status, cause):
        """The only line on standard error names the cause."""
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertEqual(done.returncode, status)
