"""Namespaces that hold a test's processes, mounts and networks, and that end with the test.

A sandbox is a PID namespace whose first process only waits for this one to close a pipe. However
the test ends, the kernel then kills all that is inside. Its files are in a /run of its own.
"""

import contextlib
import ctypes
import os
import shutil
import subprocess
import unittest
from pathlib import Path

PATIENCE_S = 60
PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
NAMESPACES = ["--mount", "--net", "--uts"]
LIBC = ctypes.CDLL(None, use_errno=True)


def unavailable(reason):
    """Skips the test, or in CI fails it."""
    raise (RuntimeError if os.environ.get("CI") == "true" else unittest.SkipTest)(reason)


def require(*programs):
    for program in programs:
        if not shutil.which(program, path=PATH):
            unavailable(f"{program} is not installed")


def put_children_in(pid_namespace):
    with open(pid_namespace) as file:
        if LIBC.setns(file.fileno(), 0) != 0:
            raise OSError(ctypes.get_errno(), f"cannot enter {pid_namespace}")


class Place:
    """A set of mount, network and UTS namespaces, kept by the process `pid`."""

    def __init__(self, sandbox, pid):
        self.sandbox = sandbox
        self.pid = pid

    def start(self, *command, env=None, cwd=None, **options):
        """As subprocess.Popen, with text pipes for output, and `env` added to the environment.

        Signals reach the command itself. The ids that it prints hold only inside the sandbox.
        """
        enter = ["nsenter", f"--target={self.pid}", *NAMESPACES]
        # The shell only finds the directory again, which the change of mounts has lost.
        resume = ["sh", "-c", 'cd "$0" && exec "$@"', os.path.abspath(cwd or ".")]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = pipes | {"text": True, "env": self.sandbox.environment | (env or {})} | options
        return self.sandbox.adopt([*enter, *resume, *map(str, command)], **options)

    def run(self, *command, input=None, timeout=PATIENCE_S, **options):
        """As subprocess.run, with the options of start."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        process = self.start(*command, **options)
        try:
            output, errors = process.communicate(input, timeout)
        finally:
            process.kill()
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def shell(self, script):
        """The output of a script that must succeed."""
        done = self.run("sh", "-ec", script)
        if done.returncode != 0:
            raise RuntimeError(f"{script}\n{done.stdout}{done.stderr}")
        return done.stdout

    def write(self, path, text, mode=0o644):
        """Writes a file in the sandbox's /run."""
        file = Path(f"/proc/{self.pid}/root/run") / Path(path).relative_to("/run")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(mode)

    def cover(self, path, text):
        """Shows this text in place of a file: here, and in the places made from here later."""
        self.write(f"/run/covers/{self.pid}{path}", text)
        self.shell(f"mount --bind /run/covers/{self.pid}{path} {path}")


class Sandbox(Place):
    def __init__(self):
        require("unshare", "nsenter")
        unshare = ["unshare", *NAMESPACES, "--pid", "--fork", "--mount-proc"]
        if os.geteuid() != 0 or subprocess.run([*unshare, "true"], capture_output=True).returncode:
            unavailable("making namespaces takes root's privileges")
        # A Slurm job that runs these tests is no part of their cluster.
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("SLURM_")}
        self.environment |= {"PATH": PATH, "HOME": "/run/home", "TMPDIR": "/run/tmp"}
        self.processes = []
        # Ignoring SIGCHLD reaps the orphans.
        script = """mount -n -t tmpfs -o mode=755 run /run
                    mkdir /run/home /run/tmp
                    echo ready
                    exec env --ignore-signal=CHLD cat"""
        self.first = subprocess.Popen(
            [*unshare, "sh", "-ec", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        super().__init__(self, self.first.pid)
        if not self.first.stdout.readline():
            self.close()
            raise RuntimeError("cannot make a sandbox")

    def adopt(self, command, **options):
        """Starts a child of this process inside the PID namespace."""
        put_children_in(f"/proc/{self.pid}/ns/pid_for_children")
        try:
            self.processes.append(subprocess.Popen(command, **options))
        finally:
            put_children_in("/proc/self/ns/pid")
        return self.processes[-1]

    def divide(self):
        """Makes new namespaces inside. Returns their keeper's ids, outside and inside."""
        script = """mount -t sysfs sysfs /sys
                    mount -t tmpfs tmp /run/tmp
                    echo $$
                    exec sleep infinity"""
        keeper = self.start("unshare", *NAMESPACES, "sh", "-ec", script, stderr=None)
        return keeper.pid, int(keeper.stdout.readline())

    def close(self):
        self.first.stdin.close()
        # The namespace lasts until its last process has been reaped.
        for process in [*self.processes, self.first]:
            process.wait()
            for pipe in filter(None, [process.stdin, process.stdout, process.stderr]):
                with contextlib.suppress(BrokenPipeError):
                    pipe.close()
