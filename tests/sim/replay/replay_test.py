"""sluice sim run --trace, on GOAL files and on the archives of real jobs."""

import json
import os
import shutil
import unittest

from launching import BUILD, LaunchTest
from simulating import mpiexec, run

SLUICE = BUILD / "bin/sluice"
# A byte takes 1 ns, and a message 1,000 ns more.
PLAIN = "--topology switch:4 --rate 8 --latency 500ns --delay 0ns"
PING = "num_ranks 2\nrank 0 {\na: send 100b to 1 tag 7\n}\nrank 1 {\na: recv 100b from 0 tag 7\n}\n"
MIB = 1 << 20


class ReplayTest(LaunchTest):
    def sim(self, trace, words=PLAIN, launcher=(), env=None):
        command = [*launcher, SLUICE, "sim", "run", "--trace", trace, "--json", *words.split()]
        return run(*command, cwd=self.folder, env=env)

    def figures(self, *arguments, **options):
        done = self.sim(*arguments, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def time(self, *arguments, **options):
        return self.figures(*arguments, **options)["run_time_ns"]

    def goal(self, *ranks, name="t.goal"):
        blocks = "".join(f"rank {rank} {{ {text} }}\n" for rank, text in enumerate(ranks))
        return self.write(name, f"num_ranks {len(ranks)}\n{blocks}").name

    def loggops(self):
        """The options for LogGOPSim's defaults: L = 2500, o = 1500, g = 1000 and G = 6."""
        costs = ["latency", "gap", "send_overhead", "receive_overhead", "agent_cpu"]
        lines = {cost: {"ns": 0, "ns_per_byte": 0} for cost in costs}
        loggp = {"L_ns": 2500, "g_ns": 1000, "G_ns_per_byte": 6}
        loggp |= {"o_send_ns": 1500, "o_receive_ns": 1500}
        ranges = [{"from_bytes": 0, "loggp": loggp, "host": lines, "offloaded": lines}]
        model = {"format": "sluice-model", "version": 1, "transport": "", "offload": ""}
        self.write("model.json", json.dumps(model | {"ranges": ranges}))
        return f"--topology switch:4 --rate {8 / 6} --latency 1250ns --delay 0ns --model model.json"


class Times(ReplayTest):
    def test_one_eager_message_takes_what_loggopsim_says(self):
        for size in [1, 1000, 65535]:
            trace = self.goal(f"send {size}b to 1", f"recv {size}b from 0")
            wanted = 2 * 1500 + 2500 + (size - 1) * 6
            self.assertAlmostEqual(self.time(trace, self.loggops()), wanted, delta=0.002 * wanted)

    def test_a_hosts_sends_take_its_cpu_in_turn(self):
        trace = self.goal("send 1b to 1; send 1b to 2", "recv 1b from 0", "recv 1b from 0")
        self.assertAlmostEqual(self.time(trace, self.loggops()), 5506 + 1500, delta=1)
        trace = self.goal("send 1b to 1; send 1b to 2 cpu 1", "recv 1b from 0", "recv 1b from 0")
        self.assertAlmostEqual(self.time(trace, self.loggops()), 5506 + 1000, delta=1)

    def test_only_a_long_message_waits_for_its_receive(self):
        trace = self.goal("send 5000b to 1", "a: calc 90000; b: recv 5000b from 0; b requires a")
        self.assertEqual(self.time(trace), 90000)
        self.assertEqual(self.time(trace, f"{PLAIN} --eager 4999"), 90000 + 1032 + 6000)

    def test_an_operation_needs_anothers_end_or_its_beginning(self):
        for verb, wanted in [("requires", 700), ("irequires", 400)]:
            self.assertEqual(
                self.time(self.goal(f"b {verb} a; a: calc 300; b: calc 400 cpu 1")), wanted
            )

    def test_senders_share_the_link_to_their_receiver(self):
        trace = self.goal("recv 60000b from -1 tag -1 " * 3, *["send 60000b to 0 tag 3"] * 3)
        self.assertEqual(self.time(trace), 181000)

    def test_the_oldest_receive_that_fits_gets_a_message(self):
        sender = "send 1b to 1 tag 4; a: calc 5000; b: send 1b to 1 tag 4; b requires a"
        receiver = (
            "c: calc 100000; c requires b; b irequires a; a: recv 1b from {}; b: recv 1b from {}"
        )
        for patterns in [("-1 tag 4", "0 tag 4"), ("0 tag 4", "0 tag -1")]:
            self.assertEqual(self.time(self.goal(sender, receiver.format(*patterns))), 106001)

    def test_ranks_sit_where_a_hostfile_says(self):
        self.write("t.goal", PING)
        mesh = "--topology mesh:4x1 --rate 8 --latency 500ns --delay 0ns"
        for hosts, wanted in [
            ("node0\nnode1", 1600),
            ("NODE3\r\nnode0 slots=4", 2600),
            ("node2:2", 210),
        ]:
            self.write("hosts", hosts)
            self.assertEqual(self.time("t.goal", f"{mesh} --hostfile hosts"), wanted)
        self.assertEqual(self.time("t.goal", f"{mesh} --ppn 2"), 210)
        self.write("hosts", "node0\nelsewhere")
        self.assert_fails(self.sim("t.goal", f"{mesh} --hostfile hosts"), 2, "no host 'elsewhere'")
        self.write("hosts", "node0")
        self.assert_fails(self.sim("t.goal", f"{mesh} --hostfile hosts"), 2, "1 of the 2 ranks")
        self.assert_fails(self.sim("t.goal,t.goal,t.goal", mesh), 2, "too few nodes for 6 ranks")

    def test_jobs_delay_each_other_only_where_they_meet(self):
        trace = self.goal("send 60000b to 1", "recv 60000b from 0")
        mesh = "--topology mesh:4x1 --rate 8 --latency 5ns --delay 0ns --hostfile hosts"
        for hosts, wanted in [("0123", 60000), ("0213", 120000)]:
            self.write("hosts", "".join(f"node{node}\n" for node in hosts))
            for job in self.figures(f"{trace},{trace}", mesh)["jobs"]:
                self.assertAlmostEqual(job["run_time_ns"], wanted, delta=0.03 * wanted)

    def test_processes_that_share_a_replay_get_the_same(self):
        def exchanges(rank):
            return " ".join(
                f"send {9000 * step}b to {(rank + 5 * step) % 16} recv 0b from -1"
                for step in range(1, 4)
            )

        trace = self.goal(*map(exchanges, range(16)))
        words = "--topology pgft:m=4x4,w=1x2 --routing spray --eager 10000"
        launcher = [BUILD / "bin/mpiexec", "-n", 2]
        self.assertEqual(self.figures(trace, words), self.figures(trace, words, launcher))

    def test_stuck_ranks_are_named(self):
        trace = self.goal("calc 5", "recv 1b from -1 tag 2", "send 70000b to 1 tag 3")
        cause = (
            "2 of 3 ranks never end: rank 1, at line 3, receives from any rank with tag 2; "
            "rank 2, at line 4, sends 70000 bytes to rank 1 with tag 3; a higher --eager"
        )
        self.assert_fails(self.sim(trace), 1, cause)


class Tcp(ReplayTest):
    TCP = f"{PLAIN} --transport tcp --buffer 1M"

    def test_a_pair_shakes_hands_once(self):
        handshake = 3 * 2 * 1064
        self.assertEqual(self.time(self.write("t.goal", PING).name, self.TCP), handshake + 1100)
        trace = self.goal(
            "send 100b to 1; recv 100b from 1",
            "a: recv 100b from 0; b: send 100b to 0; b requires a",
        )
        self.assertEqual(self.time(trace, self.TCP), handshake + 1100 + 64 + 1100)

    def test_the_window_doubles_in_each_round_trip(self):
        for packets, trips in [(10, 0), (11, 1), (30, 1), (31, 2), (70, 2), (71, 3)]:
            trace = self.goal(f"send {256 * packets}b to 1", f"recv {256 * packets}b from 0")
            ms = self.time(trace, f"{self.TCP} --latency 500us") / 1e6
            self.assertAlmostEqual(ms, 2 * (3 + trips) + 1, delta=0.1)

    def test_acknowledgements_slow_only_what_goes_the_other_way(self):
        size = 8 * MIB
        there = self.time(self.goal(f"send {size}b to 1", f"recv {size}b from 0"), self.TCP)
        self.assertAlmostEqual(there / size, 1, delta=0.01)
        both = self.goal(*(f"send {size}b to {to}; recv {size}b from {to}" for to in (1, 0)))
        self.assertGreater(self.time(both, self.TCP) / size, 1.11)  # 64 bytes for 2 packets

    def test_processes_that_share_it_get_the_same(self):
        ranks = range(12)
        exchanges = (f"send 30000b to {peer}; recv 30000b from {peer}; " for peer in ranks)
        trace = self.goal(*["".join(exchanges)] * len(ranks))
        words = "--topology dragonfly:p=1,a=3,h=1 --routing valiant --transport tcp"
        launcher = [BUILD / "bin/mpiexec", "-n", "3"]
        self.assertEqual(self.figures(trace, words, launcher), self.figures(trace, words))


class GoalFiles(ReplayTest):
    def test_they_read_as_people_save_them(self):
        for text in [
            PING.replace(" ", "\xa0", 3),
            "\ufeff" + PING.replace("\n", "\r\n"),
            PING.replace("\n", "\r").replace("{", "{ // what follows"),
            "# A title\n/* of\nsorts */\n" + PING.upper().replace(" ", "\t").strip(),
            PING.replace("100b", "100 b").replace("a:", "send :").replace("tag 7", "tag 7 nic 0"),
            PING.replace("1 tag 7", "1 cpu 2 tag 7"),
        ]:
            self.assertEqual(self.time(self.write("t.goal", text)), 1100, text)

    def test_damage_is_named_with_its_line(self):
        for old, new, cause in [
            ("send", "sned", "line 3: expected send, recv or calc, not 'sned'"),
            ("to 1", "to 2", "line 3: expected a rank from 0 to 1, not '2'"),
            ("recv 100b", "recv 1,000b", "line 6: expected a size in bytes"),
            ("rank 1", "rank 0", "line 5: rank 0 began on line 2 already"),
            ("7\n}\nr", "7\na requires b\n}\nr", "line 4: this rank has no label 'b'"),
            ("7\n}\nr", "7\na: calc 1\n}\nr", "line 4: line 3 has the label 'a' too"),
            ("7\n}\nr", "7\na irequires a\n}\nr", "line 3: this can never begin"),
            ("0 tag 7\n}", "0 tag", "line 6: the file ends where a tag"),
            ("rank 1", "/* rank 1", "line 5: a comment has no end"),
            ("ranks 2", "ranks 3", "line 7: the file ends without rank 2"),
            ("ranks 2", "ranks 16000000", "line 1: the file is too short"),
            ("ranks", "\0", "it is neither GOAL"),
            (PING, "", "it is empty"),
        ]:
            self.write("t.goal", PING.replace(old, new))
            self.assert_fails(self.sim("t.goal"), 1, f"trace 't.goal': {cause}")
        self.assert_fails(self.sim("absent"), 1, "trace 'absent': cannot read it")
        self.assert_fails(self.sim("."), 1, "no traces.otf2")


@unittest.skipUnless(os.environ.get("HAS_OTF2") == "ON", "built without OTF2")
class Archives(ReplayTest):
    def record(self, scene, ranks=4, program="sim_scenes"):
        done = mpiexec(
            "--trace", scene, "-n", ranks, BUILD / "tests/bin" / program, scene, cwd=self.folder
        )
        self.assert_prints(done, [])
        return scene

    def job(self, *arguments, **options):
        return self.figures(*arguments, **options)["jobs"][0]

    def test_transfers(self):
        job = self.job(self.record("transfers"))
        self.assertEqual((job["ranks"], job["bytes"]), (4, 4 * (MIB + 3000)))
        self.assertGreater(job["run_time_ns"], MIB)
        self.assertEqual(self.job(self.record("tour", 3, "subject_mpi"))["ranks"], 3)
        self.assertEqual(self.job(self.record("threads", 3, "replayed"))["messages"], 600)

    def test_each_collective_has_its_blocks(self):
        algorithms = {"SLUICE_ALGORITHM": "flat,reduce_scatter=pairwise,scan=pipeline"}
        job = self.job(self.record("collectives"), env=algorithms)
        self.assertEqual(job["bytes"], 1000 * sum([3, 5, 4, 18, 12, 18, 3, 18, 3, 8]))

    def test_collectives_between_groups(self):
        job = self.job(self.record("between_groups"))
        self.assertEqual(job["bytes"], 1000 * sum([1, 3, 1, 9, 6, 9]))

    def test_the_librarys_rules_choose_by_the_placement(self):
        self.record("sum")
        self.assertEqual(self.job("sum")["bytes"], 6 * MIB)
        self.assertEqual(self.job("sum", env={"SLUICE_ALGORITHM": "doubling"})["bytes"], 8 * MIB)
        paired = self.figures("sum", f"{PLAIN} --ppn 2 --packet 1K")
        self.assertAlmostEqual(paired["measured_packets"], 2048, delta=8)

    def test_a_fence_waits_for_the_accesses(self):
        job = self.job(self.record("accesses"), "--topology switch:4 --rate 0.008 --packet 64K")
        self.assertEqual(job["bytes"], 8 * MIB)
        self.assertGreater(job["run_time_ns"], 2000 * MIB)

    def test_computing_is_kept(self):
        job = self.job(self.record("relay") + "/traces.otf2")
        self.assertGreater(job["run_time_ns"], 80e6)
        self.assertGreater(job["computing_ns"], 20e6)

    def test_a_page_may_lie_in_the_archive_but_replaces_no_input(self):
        self.record("sum")
        for _ in range(2):
            self.figures("sum", f"{PLAIN} --packet 64K --report sum/page.html")
        for name in "sum/traces.otf2", "sum/traces.def", "sum/traces/1.evt", "model.json":
            done = self.sim("sum", f"{self.loggops()} --report {name}")
            self.assert_fails(done, 2, f"{name} is an input too")

    def test_a_freed_receive_is_named_as_the_cause(self):
        done = self.sim(self.record("freed_receive"))
        self.assert_fails(done, 1, "sends 1048576 bytes to rank 1")
        self.assertRegex(done.stderr, r"what rank 1 got by the freed .* receive of call \d+\n")
        self.assertEqual(self.job("freed_receive", f"{PLAIN} --eager 1M")["bytes"], MIB)

    def test_a_later_version_is_refused_and_none_is_needed(self):
        anchor = self.folder / self.record("transfers") / "traces.otf2"
        whole = anchor.read_bytes()
        anchor.write_bytes(whole.replace(b"TRACE_VERSION\x001", b"TRACE_VERSION\x002"))
        self.assert_fails(self.sim("transfers"), 1, "version 2 is for a later release")
        anchor.write_bytes(whole.replace(b"SLUICE::", b"OTHERS::"))
        self.assertEqual(self.job("transfers")["ranks"], 4)

    def test_damage_is_named(self):
        whole = self.folder / self.record("transfers")
        # OTF2 does not free what it has allocated for a file that it then cannot read.
        leaks = self.write("leaks", "leak:libopen-trace-format2\nleak:libotf2\n")
        env = {"LSAN_OPTIONS": f"suppressions='{leaks}':print_suppressions=0"}
        for name, cause in [
            ("traces.otf2", "the .otf2 file"),
            ("traces.def", "the definitions"),
            ("traces/2.def", "rank 2: 2.def"),
            ("traces/1.evt", "rank 1: 1.evt"),
        ]:
            copy = shutil.copytree(whole, self.folder / "t", dirs_exist_ok=True)
            os.truncate(copy / name, 0)
            self.assert_fails(self.sim("t", env=env), 1, f"trace 't': {cause}")


if __name__ == "__main__":
    unittest.main()
