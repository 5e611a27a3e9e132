"""sluice sim sweep, and the simulator's pages in Chromium."""

import json
import unittest

from browsing import BrowserTest, framed, needs_chromium
from launching import BUILD
from simulating import run

BRIEFLY = "--warm-up 2us --duration 4us"
SWEEP = f"sweep --topology dragonfly:p=2,a=4,h=2 --traffic adv:1 {BRIEFLY}"
DEADLOCKING = (
    f"sweep --topology torus:8 --routing dor,dor:vcs=1 --traffic tornado --load 0.1,1 {BRIEFLY}"
)


class SimPages(BrowserTest):
    def sim(self, words, *more):
        return run(BUILD / "bin/sluice", "sim", *words.split(), *more, cwd=self.folder)

    def figures(self, words, *more):
        done = self.sim(words, *more, "--json")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def test_a_sweep_has_the_figures_of_its_runs(self):
        points = self.figures(f"{SWEEP} --routing min,valiant --load 0.3,5%")["points"]
        self.assertEqual(
            [(point["routing"], point["offered_load"]) for point in points],
            [("min", 0.05), ("min", 0.3), ("valiant", 0.05), ("valiant", 0.3)],
        )
        alone = self.figures(SWEEP.replace("sweep", "run") + " --routing valiant --load 0.3")
        self.assertEqual(points[3], {name: alone[name] for name in points[3]})

    def test_mistakes_are_found_before_the_work(self):
        endless = f"{SWEEP} --duration 1000s"
        self.assert_fails(self.sim(f"{endless} --routing min,ugly"), 2, "ugal")
        self.assert_fails(self.sim(f"{endless} --load 0.1,2"), 2, "--load")
        self.assert_fails(self.sim(f"{endless} --report no/page.html"), 1, "no/page.html")
        queues = "--flows pareto --priorities sent --links targeted-pfc"
        done = self.sim(f"{SWEEP} --routing min,ugal {queues}")
        self.assert_fails(done, 2, "under ugal, these priorities and virtual channels need 36")
        self.assertEqual(done.stdout, "")

    def test_a_failed_point_is_named_and_those_before_it_are_kept(self):
        done = self.sim(f"{DEADLOCKING} --json --report cut.html")
        self.assertEqual(done.returncode, 1)
        self.assertIn("under dor:vcs=1 at a load of 1, the network is in deadlock", done.stderr)
        points = json.loads(done.stdout)["points"]
        self.assertEqual([point["routing"] for point in points], ["dor", "dor", "dor:vcs=1"])
        self.assertIn("dor:vcs=1", (self.folder / "cut.html").read_text())

    @needs_chromium
    def test_the_pages(self):
        trace = self.write(
            "<u>.goal", "num_ranks 2 rank 0 {send 9000b to 1} rank 1 {recv 0b from 0}"
        )
        self.write("idle.goal", "num_ranks 1 rank 0 {}")
        self.figures(f"{SWEEP} --routing min,valiant --load 0.05,0.3 --report sweep.html")
        self.figures("run --topology mesh:2x2 --report job.html --trace", trace.name)
        self.figures("run --topology pgft:m=70x9,w=1x1 --trace idle.goal --report idle.html")
        self.figures("flow --topology mesh:2x2 --report flow.html --trace", trace.name)
        self.figures("sweep --topology switch:2 --flows pareto:1K --duration 9us --report ff.html")
        self.sim(f"{DEADLOCKING} --report cut.html")
        pages = [(name, 1200) for name in ["sweep", "job", "idle", "flow", "ff", "cut"]]
        pages += [("sweep", 400), ("job", 400)]
        frames = [
            framed(f"p{i}", self.folder / f"{name}.html", width, 0.1, 0.5)
            for i, (name, width) in enumerate(pages)
        ]
        sweep, job, idle, flow, flows, cut, *_ = self.visit(frames)
        self.assertEqual(sweep["sections"], ["Curves", "Runs"])
        self.assertRegex(sweep["tips"][0], "5% offered, min: .*\n5% offered, valiant: ")
        self.assertEqual(cut["sections"], ["Curves", "Runs"])
        self.assertEqual(job["sections"], ["Jobs", "Links", "Busiest links"])
        self.assertRegex(job["tips"][0], r"node 0, port 1\n\d\d(\.\d)?%")
        self.assertIn("<u>.goal", job["text"])
        self.assertRegex(idle["tips"][0], r"node \d+ and the next 1, port 1\n0%")
        self.assertEqual(flow["sections"], ["Links", "Busiest links"])
        self.assertRegex(flow["tips"][0], r"node 0, port 1\n100%")
        for page in job, flow:
            self.assertRegex(page["text"], r"node 0\s*1\s*switch 0")
        self.assertIn("Time of 99% of the flows", flows["text"])


if __name__ == "__main__":
    unittest.main()
