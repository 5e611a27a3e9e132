"""sluice bench overlap, model and generate: what they print and refuse, and never how fast."""

import json
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest, run

VERSION_1 = Path(__file__).parents[1] / "model/version_1.json"


def bench(*words, **options):
    return run(BUILD / "bin/sluice", "bench", *words, **options)


def shape(value):
    if isinstance(value, dict):
        return {key: shape(member) for key, member in value.items()}
    return shape(value[0]) if isinstance(value, list) else None


class StudyTest(LaunchTest):
    def output(self, *words, **options):
        done = bench(*words, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def rows(self, name, *words, **options):
        document = json.loads(self.output(name, "--json", *words, **options))
        self.assertEqual((document["format"], document["version"]), (f"sluice-{name}", 1))
        return document["rows"]


class Overlap(StudyTest):
    def test_compares_transports_and_layouts(self):
        rows = self.rows("overlap", "--size", "128K", "--rounds=1")
        self.assertEqual(
            [(row["transport"], row["offload"], row["bytes"]) for row in rows],
            [(t, o, 128 << 10) for t in ["shm", "tcp"] for o in ["none", "collectives@auto"]],
        )
        for row in rows:
            for side in row["send"], row["receive"]:
                busy = side["overhead_ns"] / side["transfer_ns"]
                self.assertAlmostEqual(side["availability"], 1 - busy, delta=1e-4 * (1 + abs(busy)))
                if row["offload"] == "none":
                    self.assertEqual(side["agent_cpu_ns"], 0)


class Generate(StudyTest):
    PATTERN = ("--count", 22, "--burst", 4, "--gap", "0.5 ms")

    def test_the_layout_says_who_sends(self):
        layouts = ["--offload", "matching", "--offload", "collectives"]
        rows = self.rows("generate", *self.PATTERN, "--size", "100k,0", *layouts)
        self.assertEqual(
            [(row["bytes"], row["sent_by_agent"]) for row in rows],
            [(0, 0), (102400, 0), (0, 22), (102400, 22)],
        )
        for row in rows:
            self.assertGreaterEqual(row["duration_ns"], 5 * 500_000, "a burst went early")
            self.assertAlmostEqual(row["messages_per_s"] * row["duration_ns"] / 1e9, 22, places=2)
            late = row["lateness_ns"]
            self.assertTrue(0 <= late["median"] <= late["p99"] <= late["worst"])
        self.assertGreater(rows[-1]["agent_cpu_ns"], 0)

    def test_a_flood_over_tcp_while_computing(self):
        words = ["--count", 3000, "--gap", 0, "--compute", "--", "--bind-to", "none"]
        output = self.output("generate", *words, env={"SLUICE_TRANSPORT": "TCP"})
        headings, row = output.splitlines()
        self.assertRegex(headings, "^transport +offload +bytes +by agent +messages/s")
        self.assertEqual(row.split()[:4], ["tcp", "collectives@auto", "64", "3000"])
        self.assertEqual(len(headings), len(row))


class Model(StudyTest):
    def test_what_is_saved_loads_as_it_was_shown(self):
        path = self.folder / "a model.json"
        shown = self.output("model", "--size", "64K,8K,16K", "--rounds", 1, "--save", path)
        model = json.loads(path.read_text())
        self.assertEqual(shape(model), shape(json.loads(VERSION_1.read_text())))
        self.assertEqual(
            [(sample["bytes"], sample["fitted"]) for sample in model["samples"]],
            [(8192, True), (16384, False), (65536, True)],
        )
        self.assertRegex(shown, r"(?s)LogGP.*Offload.*Error.*By the model.*As measured")
        loaded = json.loads(self.output("model", "--load", path, "--json"))
        self.assertEqual((loaded["ranges"], loaded["samples"]), (model["ranges"], model["samples"]))

    def test_version_1_loads_whole(self):
        text = VERSION_1.read_text()
        saved_on_windows = self.write("windows.json", "\ufeff" + text.replace("\n", "\r\n"))
        loaded = json.loads(self.output("model", "--load", saved_on_windows, "--json"))
        self.assertEqual(loaded, json.loads(text))
        self.assertIn("pays from 200000 bytes", self.output("model", "--load", VERSION_1))

    def test_a_faulty_file_is_named_with_its_fault(self):
        for old, new, cause in [
            ('"version": 1', '"version": 2', "version 2 is for a later release"),
            ("sluice-model", "sluice-overlap", "it is no model"),
            ('"L_ns": 1500', '"L_ns": -1', "ranges[1].loggp.L_ns must be a number from 0"),
            ('"bytes": 512', '"bytes": 8', "samples[1].bytes must be a whole number from 9"),
            ('"tcp",', '"tcp"', "line 5"),
        ]:
            path = self.write("faulty.json", VERSION_1.read_text().replace(old, new))
            self.assert_fails(bench("model", "--load", path), 1, f"faulty.json: {cause}")

    def test_a_failure_leaves_the_older_model(self):
        path = self.write("model.json", "older")
        done = bench("model", "--save", path, "--", "--no-such-option")
        self.assertEqual((done.returncode, path.read_text()), (1, "older"))
        self.assertIn("--no-such-option", done.stderr)
        self.assert_fails(bench("model", "--save", path / "below"), 1, "Not a directory")
        full_disk = ["sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "sh"]
        done = run(
            *full_disk, BUILD / "bin/sluice", "bench", "model", "--load", VERSION_1, "--save", path
        )
        self.assertIn("File too large", done.stderr)
        self.assertEqual((done.returncode, path.read_text()), (1, "older"))
        self.assertEqual(list(self.folder.iterdir()), [path])


class CommandLine(StudyTest):
    def test_a_mistake_is_one_line(self):
        for line, cause in [
            ("latency overlap", "overlap runs alone"),
            ("overlap latency", "no option 'latency'"),
            ("overlap --gap 1ms", "no option '--gap'"),
            ("overlap -n 4", "no option '-n'"),
            ("overlap --size", "--size needs a value"),
            ("overlap --size 8,,16", "and not ''"),
            ("overlap --size 17M", "from 0 to 16M"),
            ("overlap --transport pigeon", "pigeon"),
            ("overlap --offload none@any", "no agent to place"),
            ("generate --gap 100", "in ns, us, ms or s"),
            ("generate --gap nanus", "in ns, us, ms or s"),
            ("generate --count 0", "from 1 to 10000000"),
            ("model --size 8,16,32,1M", "too few sizes are near 1M"),
            ("model --offload none", "compares a layout with none"),
            ("model --transport shm --transport tcp", "one transport"),
            ("model --load model.json --rounds 2", "measures nothing"),
        ]:
            with self.subTest(line):
                self.assert_fails(bench(*line.split()), 2, cause)


if __name__ == "__main__":
    unittest.main()
