"""sluice top on a live incast, through a pipe and in a pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import shutil
import signal
import struct
import subprocess
import termios
import unittest

from launching import BUILD, PATIENCE_S, LaunchTest, run

TOP = [BUILD / "bin/sluice", "top"]
HOME, FRAME_END, LEAVE = "\033[H", "\033[J", "\033[?1049l"
CONTROL = re.compile(r"\033\[[0-9;?]*[a-zA-Z]")


class Terminal:
    def __init__(self, test, pid, rows, columns):
        self.master, self.slave = pty.openpty()
        test.addCleanup(os.close, self.master)
        test.addCleanup(os.close, self.slave)
        self.modes, self.unread = termios.tcgetattr(self.slave), ""
        self.resize(rows, columns)
        self.top = subprocess.Popen(
            [*TOP, str(pid), "--interval=0.1"],
            **dict.fromkeys(["stdin", "stdout", "stderr"], self.slave),
            env=os.environ | {"TERM": "xterm-256color", "NO_COLOR": ""},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        test.addCleanup(self.top.wait)
        test.addCleanup(self.top.kill)

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def read_until(self, mark):
        while mark not in self.unread:
            assert select.select([self.master], [], [], PATIENCE_S)[0], self.unread
            self.unread += os.read(self.master, 65536).decode("latin-1")
        text, self.unread = self.unread.split(mark, 1)
        return text

    def await_frame(self, is_wanted):
        for _ in range(10 * PATIENCE_S):
            frame = self.read_until(FRAME_END).split(HOME)[-1]
            lines = CONTROL.sub("", frame).replace("\r", "").split("\n")
            if is_wanted(lines):
                return frame, lines
        raise AssertionError(lines)


class Top(LaunchTest):
    def start_job(self):
        program = shutil.copy(BUILD / "tests/bin/traffic_job", self.folder / "job\033[31m")
        libraries = os.environ | {"LD_LIBRARY_PATH": str(BUILD / "lib")}
        job = self.start("-n", 4, program, "endless", env=libraries)
        self.assertEqual(job.stdout.readline(), "running\n")
        return job

    def assert_leaves_cleanly(self, terminal):
        terminal.read_until(LEAVE)
        self.assertEqual(terminal.top.wait(PATIENCE_S), 0)
        self.assertEqual(termios.tcgetattr(terminal.slave), terminal.modes)

    def test_a_pipe_gets_one_plain_frame(self):
        job = self.start_job()
        incast = [
            r"Ranks 1-3 stalled \d+% of the time sending to rank 0",
            r"\n    3 [*#@]{2} +3 [-=+*#@]{2} *\n",
            r"\n    2 \S+ +[\d.]+ [KM]iB +\d+ B .* MPI_Ssend\n",
        ]

        def shows_the_incast():
            """A frame in which the job got no CPU does not."""
            done = run(*TOP, job.pid, "--interval", 0.4)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            self.assertNotIn("\033", done.stdout)
            self.assertEqual(done.stdout.count("job?[31m   4 ranks"), 1)
            return all(re.search(pattern, done.stdout) for pattern in incast)

        self.wait_until(shows_the_incast)

    def test_a_terminal_is_filled_resized_and_given_back(self):
        job = self.start_job()
        terminal = Terminal(self, job.pid, 24, 80)
        frame, lines = terminal.await_frame(lambda lines: "RANK" in "".join(lines))
        self.assertIn("\033[48;5;159m", frame)
        self.assertNotIn("\033[31m", frame)
        self.assertLessEqual(len(lines), 24)
        self.assertLess(max(map(len, lines)), 80)
        terminal.resize(8, 40)
        terminal.await_frame(lambda lines: re.fullmatch(r"Rank.*\w\.\.\.", lines[2]))
        for rows, columns in [(5, 20), (1, 1)]:
            terminal.resize(rows, columns)
            terminal.await_frame(
                lambda lines, size=(rows, columns): (len(lines), max(map(len, lines)) + 1) == size
            )
        os.write(terminal.master, b"q")
        self.assert_leaves_cleanly(terminal)

        interrupted, outlasting = Terminal(self, job.pid, 24, 80), Terminal(self, job.pid, 24, 80)
        interrupted.read_until(FRAME_END)
        interrupted.top.send_signal(signal.SIGINT)
        self.assert_leaves_cleanly(interrupted)
        outlasting.read_until(FRAME_END)
        job.stdin.close()
        self.assert_leaves_cleanly(outlasting)
        outlasting.read_until("The job has ended.")

    def test_bad_options_are_named(self):
        self.assert_fails(run(*TOP, "--interval", "nan"), 2, "--interval takes seconds")
        self.assert_fails(run(*TOP, "--frames"), 2, "--frames takes a number")
        self.assert_fails(run(*TOP, "--colour"), 2, "unknown option '--colour'")


if __name__ == "__main__":
    unittest.main()
