"""TCP on loopback, in a job that the test starts: callers that are not of the job, and absence."""

import contextlib
import random
import socket
import struct
import unittest

from launching import BUILD, PATIENCE_S, LaunchTest, mpiexec

TALKER = BUILD / "tests/bin/talker"
TCP = ["-n", 2, "-genv", "SLUICE_TRANSPORT", "tcp"]
HELD = "1 cases hold on 2 ranks"
MAGIC, CHALLENGE_BYTES = 0x536C7569, 52


def hello(version=1, sender=0):
    return struct.pack("=IIiiI24x", MAGIC, version, sender, 1, 8)


class Strangers(LaunchTest):
    def setUp(self):
        timeout = ["-genv", "SLUICE_PEER_TIMEOUT", 2]
        self.job = self.start(*TCP, *timeout, TALKER, "listen_for_strangers")
        self.port = int(self.job.stdout.readline().split()[1])

    def call(self, greeting):
        caller = socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE_S)
        self.addCleanup(caller.close)
        caller.sendall(greeting)
        return caller

    def assert_dropped(self, caller):
        with contextlib.suppress(ConnectionResetError):
            self.assertEqual(caller.recv(1), b"")

    def assert_job_goes_on(self):
        self.job.stdin.write("\n")
        self.assert_prints(self.finish(self.job), [HELD])

    def test_garbage_is_dropped(self):
        noise = random.Random(1).randbytes(5000)
        for greeting in [noise, b"\xff" * 64, b"GET / HTTP/1.1\r\n" * 4, hello(sender=2**31 - 1)]:
            self.assert_dropped(self.call(greeting))
        self.assert_job_goes_on()

    def test_a_caller_without_the_secret_is_dropped(self):
        for version in [1, 2]:
            caller = self.call(hello(version))
            challenge = caller.recv(CHALLENGE_BYTES, socket.MSG_WAITALL)
            caller.sendall(challenge[-32:])
            self.assert_dropped(caller)
        self.assert_job_goes_on()

    def test_half_a_handshake_is_dropped_in_time(self):
        self.assert_dropped(self.call(hello()[:10]))
        self.assert_job_goes_on()

    def test_a_crowd_of_silent_callers_keeps_no_rank_out(self):
        for _ in range(300):
            self.call(b"")
        self.assert_job_goes_on()


class Absence(LaunchTest):
    def test_a_rank_that_seldom_polls_can_be_connected_to(self):
        settings = {"SLUICE_PEER_TIMEOUT": "1", "SLUICE_OFFLOAD": "none"}
        done = mpiexec(*TCP, TALKER, "rare_polls", env=settings)
        self.assert_prints(done, [HELD])

    def test_a_first_send_does_not_wait_for_its_receiver(self):
        done = mpiexec(*TCP, "-n", 3, TALKER, "first_send_to_an_absent_rank")
        self.assert_prints(done, ["1 cases hold on 3 ranks"])

    def test_nothing_sits_while_the_sender_is_away(self):
        for offload in ["collectives", "none"]:
            done = mpiexec(*TCP, TALKER, "burst_then_away", env={"SLUICE_OFFLOAD": offload})
            self.assert_prints(done, [HELD])


if __name__ == "__main__":
    unittest.main()
