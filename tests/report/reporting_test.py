"""Reports of real jobs, held against the jobs' own books."""

import json
import resource
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest, mpiexec, run

JOB = BUILD / "tests/bin/traffic_job"
SLUICE = BUILD / "bin/sluice"
SAMPLE = Path(__file__).with_name("traffic_v1.json")
TCP = {"SLUICE_TRANSPORT": "tcp"}


def total(rows):
    return sum(map(sum, rows))


def allow_no_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


class Reports(LaunchTest):
    def report(self, ranks, *words, env=None):
        """Returns the report and the books, as a matrix."""
        done = mpiexec("--report", "r.html", "-n", ranks, JOB, *words, env=env, cwd=self.folder)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        books = [[0] * ranks for _ in range(ranks)]
        for line in done.stdout.splitlines():
            sender, receiver, count = map(int, line.split())
            books[sender][receiver] += count
        report = json.loads((self.folder / "r.json").read_text())
        self.assert_adds_up(report)
        return report, books

    def assert_adds_up(self, report):
        matrix, timeline = report["map"]["bytes"], report["timeline"]
        sent, received = list(map(sum, matrix)), list(map(sum, zip(*matrix)))
        self.assertEqual(report["bytes"]["total"], total(matrix))
        self.assertEqual(report["ranks"]["sent_bytes"], sent)
        self.assertEqual(report["ranks"]["received_bytes"], received)
        self.assertEqual(list(map(sum, timeline["ranks"]["sent_bytes"])), sent)
        self.assertEqual(list(map(sum, timeline["ranks"]["received_bytes"])), received)
        self.assertEqual(total(timeline["hosts"]["moved_bytes"]), total(matrix))
        for name in ["bytes", "stall_ns"]:
            by_pair = [cell for row in report["map"][name] for cell in row]
            self.assertEqual(list(map(sum, timeline["pairs"][name])), by_pair)
        for name in ["in_mpi_ns", "stalled_ns"]:
            self.assertEqual(list(map(sum, timeline["ranks"][name])), report["ranks"][name])
            self.assertLessEqual(max(report["ranks"][name]), report["duration_ns"])

    def test_an_incast_is_named_and_its_bytes_are_exact(self):
        # An inquiry into a long wait may stall on a connection to any rank.
        for env in [None, TCP | {"SLUICE_DEADLOCK_MS": "0"}]:
            with self.subTest(env):
                report, books = self.report(12, "incast", env=env)
                self.assertEqual(report["map"]["bytes"], books)
                findings = {f["kind"]: f for f in reversed(report["findings"])}
                self.assertEqual(findings["hot_receiver"]["rank"], 0)
                self.assertIn("mostly from ranks 1-8", findings["hot_receiver"]["text"])
                self.assertRegex(
                    findings["stalled_senders"]["text"],
                    r"^Ranks 1-8 stalled \d+% of the run sending to rank 0",
                )
                self.assertIn("MPI_Ssend", [call["name"] for call in report["calls"]])

    def test_every_kind_of_transfer_counts_once(self):
        for env in [None, TCP]:
            with self.subTest(env):
                report, books = self.report(3, "kinds", env=env)
                counted = report["bytes"]
                self.assertEqual(counted["one_sided"], 3 * (384 * 1024 + 424))
                self.assertEqual(counted["point_to_point"] + counted["one_sided"], total(books))
                # The rest is what making the window took.
                self.assertLess(counted["collective"], 4096)
                for row, booked in zip(report["map"]["bytes"], books):
                    self.assertTrue(all(got >= want for got, want in zip(row, booked)))

    def test_what_a_peer_copies_for_an_absent_rank_counts_once(self):
        report, books = self.report(2, "absent")
        self.assertEqual(report["map"]["bytes"], books)

    def test_collectives_count_with_or_without_messages(self):
        report, books = self.report(4, "collectives", env={"SLUICE_TUNING": "none"})
        self.assertEqual(report["map"]["bytes"], books)
        self.assertEqual(report["bytes"]["collective"], total(books))
        report, _ = self.report(4, "collectives", env=TCP)
        self.assertEqual(report["bytes"]["collective"], sum(report["counters"]["bytes_received"]))
        self.assertEqual(report["bytes"]["point_to_point"], 0)

    def test_depths_are_those_of_a_list(self):
        report, _ = self.report(2, "reversed")
        posted, unexpected = report["queues"]["posted"], report["queues"]["unexpected"]
        self.assertEqual((posted["greatest_depth"][0], posted["matches"][0]), (1000, 1000))
        self.assertEqual(posted["depth_sum"][0], 1000 * 1001 // 2)
        self.assertEqual(report["counters"]["posted_receives_peak"][0], 1000)
        # The very last message may have found its receive waiting.
        self.assertIn(unexpected["greatest_depth"][1], [1000, 1001])
        kinds = [(finding["kind"], finding["rank"]) for finding in report["findings"]]
        self.assertLessEqual(
            {("deep_search", 0), ("deep_search", 1), ("unexpected_messages", 1)}, set(kinds)
        )

    def test_a_lack_of_credit_is_a_stall(self):
        report, books = self.report(2, "burst", self.folder / "sent")
        self.assertEqual(report["map"]["bytes"], books)
        self.assertGreater(report["counters"]["messages_offered"][1], 0)
        self.assertEqual(
            [[ns > 0 for ns in row] for row in report["map"]["stall_ns"]], [[0, 0], [1, 0]]
        )

    def test_a_child_job_is_in_the_total_and_writes_no_report(self):
        self.assert_prints(
            mpiexec("--report", "r.html", "-n", 1, JOB, "spawn", cwd=self.folder), []
        )
        counted = json.loads((self.folder / "r.json").read_text())["bytes"]
        self.assertEqual(counted["point_to_point"], 256 * 1024)
        self.assertGreaterEqual(counted["other_jobs"], 256 * 1024)

    def test_survivors_report(self):
        mpiexec("--survive", "--report", "r.html", "-n", 4, JOB, "loss", cwd=self.folder)
        report = json.loads((self.folder / "r.json").read_text())
        self.assertEqual(report["ranks"]["host"], [0, 0, None, 0])
        self.assertEqual(report["findings"][0]["text"], "Nothing is known of what rank 2 sent.")

    def test_the_setting_needs_no_launcher_and_rank_0_decides(self):
        run(JOB, "incast", 0, env={"SLUICE_REPORT": "alone.HTM"}, cwd=self.folder)
        first = ["-n", 1, "-env", "SLUICE_REPORT", "first.html", JOB, "collectives"]
        mpiexec(*first, ":", "-n", 2, JOB, "collectives", cwd=self.folder)
        self.assertEqual(json.loads((self.folder / "alone.json").read_text())["rank_count"], 1)
        self.assertEqual(json.loads((self.folder / "first.json").read_text())["rank_count"], 3)

    def test_a_bad_path_is_refused_before_the_job_runs(self):
        (self.folder / "taken.json").mkdir()
        for name, cause in [
            ("nowhere/r.html", "nowhere/r.html: No such file"),
            ("taken.html", "taken.json: Is a directory"),
            ("./solver", "must end in .html"),
        ]:
            done = mpiexec("--report", name, "touch", "ran", cwd=self.folder)
            self.assert_fails(done, 2, cause)
        done = run(JOB, "kinds", env={"SLUICE_REPORT": "nowhere/r.html"}, cwd=self.folder)
        self.assertIn("cannot make the report", done.stderr)
        self.assertEqual((done.returncode != 0, done.stdout), (True, ""))
        self.assertEqual([path.name for path in self.folder.glob("*t*")], ["taken.json"])
        self.assertFalse((self.folder / "ran").exists())

    def test_an_old_report_outlives_a_job_that_writes_none(self):
        old = self.write("r.html", "old")
        self.assert_fails(mpiexec("--report", old, "-n", 1, "true"), 0, "no report was written")
        self.assertEqual(old.read_text(), "old")

    def test_a_json_of_the_users_own_is_kept(self):
        own = self.write("r.json", '{"steps": 100}')
        self.assert_fails(mpiexec("--report", "r.html", "true", cwd=self.folder), 2, "is no report")
        own.unlink()
        done = mpiexec("--report", "r.html", "-n", 1, JOB, "results", own, cwd=self.folder)
        self.assert_fails(done, 0, "r.json is no report")
        self.assertEqual(own.read_text(), "[42]")
        self.assertIn("sluice-traffic", (self.folder / "r.html").read_text())

    def test_a_report_replaces_an_earlier_one_behind_its_link(self):
        old = self.write("kept/r.json", SAMPLE.read_text(), 0o640)
        (self.folder / "r.json").symlink_to(old)
        (self.folder / "r.html").symlink_to("kept/new.html")
        self.report(2, "collectives")
        self.assertIn("sluice-traffic", (self.folder / "kept/new.html").read_text())
        self.assertEqual(json.loads(old.read_text())["rank_count"], 2)
        self.assertEqual(old.stat().st_mode & 0o777, 0o640)

    def test_a_full_disk_is_found_early_or_costs_only_the_new_report(self):
        old = {"r.html": "old", "r.json": SAMPLE.read_text()}
        for name, text in old.items():
            self.write(name, text)
        options = {"cwd": self.folder, "restore_signals": False}
        done = mpiexec("--report", "r.html", "true", preexec_fn=allow_no_files, **options)
        self.assert_fails(done, 2, "r.html: File too large")
        done = mpiexec("--report", "r.html", "-n", 1, JOB, "fill_disk", **options)
        self.assertEqual((done.returncode, done.stderr.count("File too large")), (0, 2))
        self.assertEqual({path.name: path.read_text() for path in self.folder.iterdir()}, old)

    def test_off_is_no_name(self):
        for word in ["off", "None", "0"]:
            env = {"SLUICE_REPORT": word, "SLUICE_TRACE": word}
            self.assert_prints(mpiexec("-n", 1, JOB, "incast", 0, env=env, cwd=self.folder), [])
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
