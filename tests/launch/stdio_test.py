"""The ranks' standard streams: pipes, files, slow readers and terminals."""

import fcntl
import os
import pty
import select
import signal
import subprocess
import termios
import time
import unittest
from collections import Counter
from pathlib import Path

from launching import ACTOR, MPIEXEC, PATIENCE_S, LaunchTest, mpiexec, run, state

# Lines of one repeated digit, which stdio cuts wherever its buffer ends.
DIGITS = 'yes "$(printf %0{width}d 0 | tr 0 $PMI_RANK)" | head -n {count}'


def bytes_written(pid):
    return int(Path(f"/proc/{pid}/io").read_text().split("wchar:")[1].split()[0])


class Output(LaunchTest):
    def test_lines_stay_whole(self):
        for width, count in [(77, 20000), (100000, 20)]:
            script = DIGITS.format(width=width, count=count)
            done = mpiexec(
                "-n", 4, "sh", "-c", f"{script} >&2 & {script}; wait", stderr=subprocess.STDOUT
            )
            expected = {str(rank) * width: 2 * count for rank in range(4)}
            self.assertTrue(Counter(done.stdout.splitlines()) == expected)

    def test_lines_written_slowly_stay_whole(self):
        done = mpiexec("-n", 3, "sh", "-c", "printf a$PMI_RANK; sleep 0.2; echo b$PMI_RANK")
        self.assert_prints(done, ["a0b0", "a1b1", "a2b2"])

    def test_tags_and_the_two_streams(self):
        done = mpiexec("-l", "-n", 2, "sh", "-c", "echo out; echo error >&2; printf last")
        for stream, words in [(done.stdout, ["last", "out"]), (done.stderr, ["error"])]:
            expected = [f"[{rank}] {word}" for rank in (0, 1) for word in words]
            self.assertEqual(sorted(stream.splitlines()), expected)

    def test_a_prompt_appears(self):
        job = self.start("-n", 1, "sh", "-c", 'printf "name? "; read name; echo "hello $name"')
        self.assertEqual(job.stdout.read(6), "name? ")
        job.stdin.write("you\n")
        self.assert_prints(self.finish(job), ["hello you"])

    def test_an_unread_output_holds_the_ranks_back_but_not_a_failure(self):
        job = self.start("-n", 1, "sh", "-c", "echo $$ >&2; exec cat /dev/zero")
        rank = int(job.stderr.readline())
        time.sleep(0.5)
        self.assertLess(bytes_written(rank), 32 << 20)
        os.kill(rank, signal.SIGKILL)
        self.assertIn("rank 0 was killed by signal 9", job.stderr.readline())
        job.terminate()
        self.assertEqual(job.wait(PATIENCE_S), 137)

    def test_an_unread_output_does_not_delay_the_timeout(self):
        job = self.start("--timeout", 1, "-n", 2, "yes")
        self.assertEqual(job.wait(PATIENCE_S), 124)

    def test_a_reader_that_pauses_gets_whole_lines(self):
        job = self.start("-n", 3, "sh", "-c", DIGITS.format(width=100000, count=30))
        time.sleep(2.3)
        lines = Counter(self.finish(job).stdout.splitlines())
        self.assertTrue(lines == {str(rank) * 100000: 30 for rank in range(3)})

    def test_what_outlives_its_rank_waits_for_a_reader_that_pauses(self):
        # Enough to fill the reader's pipe and mpiexec's backlog, but not the rank's pipe too.
        script = f"yes | head -c {(64 + 1024 + 32) << 10}; (sleep 1; echo late; touch done) &"
        job = self.start("-n", 1, "sh", "-c", script, cwd=self.folder)
        self.wait_until((self.folder / "done").exists)
        self.assertEqual(self.finish(job).stdout[-7:], "y\nlate\n")

    def test_a_signal_that_the_ranks_handle_ends_the_wait_for_a_reader(self):
        script = 'trap "exit 0" TERM; (trap "" TERM; echo ready >&2; exec yes) & wait'
        job = self.start("-n", 1, "sh", "-c", script)
        job.stderr.readline()
        time.sleep(0.3)
        job.terminate()
        self.assertEqual(job.wait(PATIENCE_S), 1)

    def test_a_slow_reader_gets_all_after_a_signal_that_the_ranks_handle(self):
        script = 'trap "" TERM; echo ready; read go; seq 100000'
        job = self.start("-n", 1, "sh", "-c", script)
        job.stdout.readline()
        job.terminate()
        print(file=job.stdin, flush=True)
        total = 0
        while chunk := os.read(job.stdout.fileno(), 8192):
            total += len(chunk)
            time.sleep(0.015)
        self.assertEqual((total, job.wait()), (588895, 0))

    def test_a_reader_that_leaves_ends_the_job_in_silence(self):
        done = run("bash", "-o", "pipefail", "-c", '"$0" -n 2 yes | head -n 1', MPIEXEC)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (141, "y\n", ""))

    def test_a_full_disk_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.assert_fails(mpiexec("-n", 1, "printf", "x", stdout=full), 1, "No space left")

    def test_closed_streams(self):
        self.assert_prints(run("sh", "-c", '"$0" -n 2 echo lost <&- >&-', MPIEXEC), [])


class Input(LaunchTest):
    def test_any_bytes_pass_through_rank_0_alone(self):
        data = bytes(range(256)) * 20000 + b"no newline"
        done = mpiexec("-n", 3, "cat", input=data, text=False)
        self.assertEqual(done.returncode, 0)
        self.assertTrue(done.stdout == data)

    def test_input_that_no_rank_reads_is_left(self):
        done = run("sh", "-c", '"$0" -n 2 true; cat', MPIEXEC, input="kept\n")
        self.assert_prints(done, ["kept"])


class Terminal(LaunchTest):
    def start_shell(self, script):
        """Runs a script with job control, on a terminal of its own; $0 is mpiexec."""
        self.terminal, theirs = pty.openpty()
        shell = subprocess.Popen(
            ["bash", "-m", "-c", script, MPIEXEC, ACTOR],
            **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.addCleanup(shell.wait)
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.close, theirs)
        self.screen = ""

    def expect(self, text):
        """Returns what came before the text."""
        while text not in self.screen:
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE_S)[0], self.screen)
            self.screen += os.read(self.terminal, 4096).decode()
        before, self.screen = self.screen.split(text, 1)
        return before

    def test_typing_reaches_rank_0_and_stdio_flushes_lines(self):
        self.start_shell('"$0" -n 2 sed s/ping/pong/; echo "status $?"')
        os.write(self.terminal, b"ping\n")
        self.expect("pong\r\n")
        os.write(self.terminal, b"\x04")
        self.expect("status 0")

    def test_ctrl_c(self):
        self.start_shell('"$0" -n 1 "$1" describe sleep=100000; echo "status $?"')
        self.expect("rank 0")
        os.write(self.terminal, b"\x03")
        self.expect("status 130")

    def test_a_background_job_runs_on_and_reads_once_in_the_foreground(self):
        job = '"$0" -n 1 sed "s/ping/pong/;q"'
        self.start_shell(f'{job} & echo "<$!>"; read; sleep 0.4; fg; echo "status $?"')
        self.expect("<")
        front = int(self.expect(">"))
        os.write(self.terminal, b"\nping\n")
        time.sleep(0.2)
        self.assertNotEqual(state(front), "T")
        self.expect("pong\r\n")
        # A hang-up in the midst of its exit would leave LeakSanitizer spinning.
        self.expect("status 0")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    unittest.main()
