"""Tuning tables, SLUICE_ALGORITHM and `sluice tune`, as a user meets them."""

import json
import os
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest, mpiexec, run

SUM_ORDER = BUILD / "tests/bin/sum_order"
SLUICE = BUILD / "bin/sluice"
TABLE = (Path(__file__).parent / "tuning_v1.json").read_text()
FLAT, BY_HALVES = ["1"] * 4, ["0"] * 4

# What is replaced, by what, and the message.
DAMAGE = [
    ('"direct"},', '"direct"}', "line 7: ']' expected"),
    ('"doubling"', '"dubling"', "line 5: allreduce has no algorithm 'dubling'; it has direct, "),
    ('"allreduce", "hosts": [2', '"alreduce", "hosts": [2', "line 4: there is no collective"),
    ("[0, 7]", "[7, 0]", "line 5: bytes must be a range"),
    ("[0, 7]", "\n\n[0, 7.5]", "line 7: bytes must be a range"),
    ('"crowded": true', '"crowded": 1', "line 7: crowded must be true or false"),
    ('"crowded": false', '"crowed": false', 'line 8: a rule has no "crowed"'),
    (', "algorithm": "halving"', "", 'line 4: a rule needs "algorithm"'),
    ("[2, 8],", '[2, 8], "hosts": [1, 1],', "line 4: duplicate object key"),
    ('"version": 1', '"version": 2', "line 2: version 2 is for a later release"),
    ('"version": 1,', "", 'line 1: a table has "version": 1'),
    ('"rules": [', '"rules": [3,', 'line 3: a rule needs "collective"'),
    ("]\n}\n", "", "line 9: ']' expected near end of file"),
]


class Tables(LaunchTest):
    def job(self, **settings):
        return mpiexec("-n", 4, SUM_ORDER, env={"XDG_CONFIG_HOME": str(self.folder)} | settings)

    def table(self, text=TABLE, name="table.json"):
        return str(self.write(name, text, 0o644))

    def assert_refused(self, done, cause):
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(cause, done.stderr)
        self.assertEqual(done.stdout, "")

    def test_the_first_rule_that_suits_is_followed(self):
        self.assert_prints(self.job(), BY_HALVES)
        self.assert_prints(self.job(SLUICE_TUNING=self.table()), FLAT)
        self.assert_prints(self.job(SLUICE_TUNING=self.table(), SLUICE_TRANSPORT="tcp"), BY_HALVES)

    def test_the_users_own_table_is_found_unless_it_is_turned_off(self):
        self.table(name="sluice/tuning.json")
        self.assert_prints(self.job(), FLAT)
        for word in ["None", "off"]:
            self.assert_prints(self.job(SLUICE_TUNING=word), BY_HALVES)

    def test_a_setting_beats_the_table_and_reproducibility_beats_both(self):
        self.assert_prints(self.job(SLUICE_ALGORITHM="bcast=flat, AllReduce = FLAT,"), FLAT)
        tuned = {"SLUICE_TUNING": self.table()}
        self.assert_prints(self.job(**tuned, SLUICE_ALGORITHM="halving"), BY_HALVES)
        forced = tuned | {"SLUICE_ALGORITHM": "flat"}
        self.assert_prints(self.job(**forced, SLUICE_REPRODUCIBLE="1"), BY_HALVES)

    def test_rank_0s_table_is_everyones_however_long(self):
        table = json.loads(TABLE)
        table["rules"][:0] = [{"collective": "scan", "algorithm": "pipeline"}] * 200
        first = ["-n", 1, "-env", "SLUICE_TUNING", self.table(json.dumps(table)), SUM_ORDER]
        others = ["-n", 3, "-env", "SLUICE_TUNING", "/absent", SUM_ORDER]
        self.assert_prints(mpiexec(*first, ":", *others), FLAT)

    def test_a_table_reads_as_editors_save_it(self):
        text = "\ufeff\n" + json.dumps(json.loads(TABLE), indent="\t").replace("flat", "Flat")
        self.assert_prints(self.job(SLUICE_TUNING=self.table(text.replace("\n", "\r\n"))), FLAT)

    def test_damage_is_refused_with_its_line(self):
        for old, new, cause in DAMAGE:
            self.assertIn(old, TABLE)
            path = self.table(TABLE.replace(old, new, 1))
            with self.subTest(cause):
                self.assert_refused(run(SUM_ORDER, env={"SLUICE_TUNING": path}), f"{path}: {cause}")

    def test_other_mistakes_end_the_job(self):
        self.assert_refused(self.job(SLUICE_TUNING="/absent"), "/absent: No such file")
        self.assert_refused(self.job(SLUICE_TUNING="/dev/zero"), "more than 8 MiB")
        self.assert_refused(self.job(SLUICE_ALGORITHM="bcst=flat"), "the nearest is bcast")

    def test_tuning_leaves_a_damaged_table_alone(self):
        path = self.table("{")
        self.assert_refused(run(SLUICE, "tune", "-n", 2, env={"SLUICE_TUNING": path}), "line 1")
        self.assertEqual(Path(path).read_text(), "{")

    @unittest.skipIf(os.environ["SANITIZE"], "it takes long")
    def test_tuning_covers_every_length_and_keeps_other_rules(self):
        notes = {"by": 'Zoë "z"', "racks": [1, {"a": None}]}
        path = self.table(json.dumps(json.loads(TABLE) | {"notes": notes}))
        link = self.folder / "link.json"
        link.symlink_to(path)
        done = run(SLUICE, "tune", "-n", 2, env={"SLUICE_TUNING": str(link)}, timeout=240)
        self.assertRegex(done.stdout, r"Wrote \d+ rules to .*, and kept 5\.")
        self.assertIn("] 100%", done.stderr)
        self.assertEqual(json.loads(Path(path).read_text())["notes"], notes)
        ends = {}
        for rule in json.loads(Path(path).read_text())["rules"][:-5]:
            self.assertEqual((rule["hosts"], rule["ranks_per_host"]), ([1, 1], [2, 2]))
            if rule["algorithm"] != "direct":
                self.assertEqual(rule["bytes"][0], ends.get(rule["collective"], -1) + 1)
                ends[rule["collective"]] = rule["bytes"][1]
        self.assertEqual(list(ends.values()), [None] * 13)
        self.assert_prints(self.job(SLUICE_TUNING=path), FLAT)


if __name__ == "__main__":
    unittest.main()
