"""A site's own network, and sluice sim routes and flow."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest
from simulating import run

SITES = Path(__file__).parent / "sites"
CONF = (SITES / "topology.conf").read_text()
FABRIC = (SITES / "fabric.txt").read_text()
CASE_STUDY = "--topology pgft:m=8x4x2,w=1x2x1,p=1x1x4 --node-types 7-63/8 --traffic io"


def sim(words):
    return run(BUILD / "bin/sluice", "sim", *words.split())


class SiteTest(LaunchTest):
    def figures(self, words):
        done = sim(f"{words} --json")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def site(self, kind, text):
        path = self.folder / "site"
        path.write_bytes(text.encode())
        return f"--topology {kind}:{path}"

    def links(self, kind, text, more=""):
        return self.figures(f"flow {self.site(kind, text)}{more} --worst 999")["links"]

    def assert_refuses(self, kind, cases):
        for text, cause in cases:
            with self.subTest(cause):
                self.assert_fails(sim(f"routes {self.site(kind, text)}"), 2, cause)


class Slurm(SiteTest):
    def test_counts_the_cables_that_the_file_leaves_out(self):
        for more, uplinks in [("", 4), (",taper=2", 2), (",cables=3", 6)]:
            links = self.links("slurm", CONF, f"{more} --routing spray")
            ends = [link["to"] for link in links if link["from"] == "rack2"]
            self.assertEqual(sum(end.startswith("spine") for end in ends), uplinks)
            self.assertIn("gpu1", ends)

    def test_reads_the_file_however_it_is_written(self):
        shown = CONF.replace("Switches=", "Level=1 Nodes=n[01-11],gpu1 Switches=")
        want = self.links("slurm", CONF)
        for text in [
            "\ufeff" + CONF.replace("\n", "\r\n"),
            CONF.replace("SwitchName=", "\tswitchname = ").replace(",gpu1", ", gpu1  # new"),
            CONF.replace("n[05-07],", "n[05-07],\\\n   ").replace(" Link", "\\\n Link"),
            CONF.replace("n[01-04]", '"n01,n[02,03-04]"'),
            "$ scontrol show topology\n" + shown,
        ]:
            self.assertEqual(self.links("slurm", text), want, text)

    def test_follows_includes_from_the_first_files_folder(self):
        want = self.links("slurm", CONF)
        _, one, two, *rest = CONF.splitlines(keepends=True)
        (self.folder / "more racks").mkdir()
        self.write("more racks/one", f"{one}INCLUDE\ttwo  # beside the first\n")
        self.write("two", two.replace("\n", "\r\n"))
        self.write("rest", "".join(rest))
        text = f'include "more racks/one"\nInclude {self.folder}/rest'
        self.assertEqual(self.links("slurm", text), want)
        self.write("rest", "\nSwitchName=top Switches=rack9")
        self.assert_refuses("slurm", [(text, "rest, line 2: no line describes the switch")])
        self.write("two", "include more racks/one")
        self.assert_refuses("slurm", [(text, "two, line 1: ")])

    def test_blocks_meet_in_one_switch(self):
        text = "BlockName=a Nodes=n[1-4]\nBlockName=b Nodes=n[5-8]\nBlockSizes=4,8\n"
        figures = self.figures(f"routes {self.site('slurm', text)}")
        self.assertEqual((figures["nodes"], figures["switches"]), (8, 3))

    def test_takes_one_of_separate_fabrics(self):
        site = self.site("slurm", CONF + "SwitchName=lab Nodes=lab[1-2]\n")
        self.assertIn("12 of the 14 nodes", sim(f"routes {site}").stderr)
        self.assertEqual(self.figures(f"routes {site},within=lab2")["nodes"], 2)

    def test_names_the_damaged_line(self):
        self.assert_refuses(
            "slurm",
            [
                (CONF.replace("05-07]", "05-07"), "line 3: 'n[05-07,gpu1' has a damaged range"),
                (CONF.replace("Nodes=n[08", "Node=n[08"), "line 4: 'Node' is no key"),
                (
                    CONF.replace("rack3 N", "rack1 N"),
                    "line 4: rack1 was already described in line 2",
                ),
                (CONF.replace("1-3", "1-4"), "line 5: no line describes the switch 'rack4'"),
                (CONF.replace("[1-3]", "1,spine1"), "line 5: spine1 is listed below itself"),
                (CONF.replace("gpu1", "-oProxy"), "line 3: '-oProxy' is no host's name"),
                (CONF + "Include more.conf\n", "line 7: cannot read"),
                (CONF + "Include ./site\n", "site has been read already"),
                (CONF + "Include %c.conf\n", "line 7: only slurm.conf knows what %c stands for"),
                (CONF.replace("01-04", "1-9999999999"), "line 2: 'n[1-9999999999]' has 9999999999"),
                ("# nothing\n", "has no line with SwitchName="),
            ],
        )

    def test_refuses_a_huge_file_unread(self):
        site = self.site("slurm", CONF)
        os.truncate(self.folder / "site", 1 << 36)
        self.assert_fails(sim(f"routes {site}"), 2, "the limit is 64 MiB")


class InfiniBand(SiteTest):
    def test_finds_the_slow_cable(self):
        links = self.links("ibnetdiscover", FABRIC)
        self.assertEqual({links[0]["from"], links[0]["to"]}, {"leaf2", "spine2"})
        names = {link["from"] for link in links}
        self.assertIn("store HCA-1 port 2", names)
        self.assertEqual(len(names), 6 + 4)

    def test_packets_cross_it(self):
        figures = self.figures(f"run {self.site('ibnetdiscover', FABRIC)} --duration 100us")
        self.assertAlmostEqual(figures["mean_hops"], 1, delta=0.1)

    def test_reads_the_file_however_it_came(self):
        grouped = re.sub(r"^(\[\d\])\t", r"\1[ext 9]\t", FABRIC, flags=re.M)
        want = self.links("ibnetdiscover", FABRIC)
        for text in [
            "\n\n".join(reversed(FABRIC.split("\n\n"))),
            "[root@head ~]# ibnetdiscover\r\n" + FABRIC.replace("\n", "\r\n").replace("\t", "  "),
            grouped.replace("\n\n", "\n\nChassis 1 (guid 0x1)\n"),
            FABRIC.replace("DR\n", "DR s=4 w=2 v=4\nibwarn: [7] mad_rpc: timed out\n"),
        ]:
            self.assertEqual(self.links("ibnetdiscover", text), want)

    def test_names_the_damaged_line(self):
        self.assert_refuses(
            "ibnetdiscover",
            [
                (FABRIC[: FABRIC.index("Ca\t")], "line 10: H-0002c90300001000 has no record"),
                (
                    FABRIC.replace('300"[1]', '300"[3]', 1),
                    "line 13: the record of S-0002c90300000300",
                ),
                (FABRIC.replace("[2]\t", "[9]\t", 1), "line 11: S-0002c90300000100 has no port 9"),
                (FABRIC.replace("[2]\t", "2\t", 1), "line 11: '2 "),
                (FABRIC + FABRIC, "already described in line 9"),
                (CONF, "has no Switch record"),
            ],
        )

    def test_a_lone_flow_has_no_slowdown_over_a_slower_link(self):
        flow = "--traffic shift:3 --flows burst:100K,count=1 --congestion none"
        figures = self.figures(f"run {self.site('ibnetdiscover', FABRIC)} {flow}")
        self.assertAlmostEqual(figures["mean_slowdown"], 1, delta=0.01)


class Routes(SiteTest):
    def test_gives_the_risks_that_are_known_by_hand(self):
        plain, typed = (
            self.figures(f"routes {CASE_STUDY} --routing {r}") for r in ["dmodk", "gdmodk"]
        )
        self.assertEqual((plain["congestion_risk"], plain["most_flows_on_a_link"]), (4, 28))
        self.assertEqual((typed["congestion_risk"], typed["most_flows_on_a_link"]), (1, 7))

    def test_takes_no_sizes_or_rates(self):
        for option in "--bytes", "--rate":
            done = sim(f"routes --topology switch:4 {option} 5")
            self.assert_fails(done, 2, f"{option} has no effect on routes")
            self.assertNotIn(option, sim("routes --help").stdout)
            self.assertIn(option, sim("flow --help").stdout)

    def test_refuses_tables_that_cannot_be(self):
        tables = self.write("tables", "old")
        for kind, text, more, cause in [
            ("slurm", CONF, "", "need the fabric's GUIDs"),
            ("ibnetdiscover", FABRIC, "--routing ecmp", "destination alone"),
            ("ibnetdiscover", FABRIC.replace("lid 12 ", "lid 0 "), "", "n02 mlx5_0 has no LID"),
            ("ibnetdiscover", FABRIC.replace("lid 12 ", "lid 11 "), "", "both have LID 11"),
        ]:
            self.assert_fails(
                sim(f"routes {self.site(kind, text)} {more} --opensm {tables}"), 2, cause
            )
        self.assertEqual(tables.read_text(), "old")

    def start_fabric(self):
        """Returns a function that runs a program on the simulated fabric."""
        env = {"IBSIM_SOCKNAME": f"sluice{os.getpid()}", "OSM_CACHE_DIR": str(self.folder)}
        fabric = subprocess.Popen(
            ["ibsim", "-s", "-n", SITES / "fabric.txt"],
            env=os.environ | env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(fabric.wait)
        self.addCleanup(fabric.kill)
        self.wait_until(lambda: env["IBSIM_SOCKNAME"] in Path("/proc/net/unix").read_text())
        return lambda *words: run("ibsim-run", *words, env=env, cwd=self.folder)

    @unittest.skipUnless(all(map(shutil.which, ["ibsim", "opensm", "dump_fts"])), "needs OpenSM")
    def test_opensm_loads_the_tables_into_the_switches(self):
        def ports(text):
            return {
                (re.search("guid (0x\\w+)", table)[1], guid): port
                for table in text.split("Unicast")[1:]
                for port, guid in re.findall(r"^0x\w+ (\d+) .*portguid (0x\w+)", table, re.M)
            }

        tables = self.folder / "tables"
        self.figures(
            f"routes {self.site('ibnetdiscover', FABRIC)} --routing random --opensm {tables}"
        )
        on_fabric = self.start_fabric()
        on_fabric(
            "opensm", "--once", "-R", "file", "-U", tables, "-f", "log", "--dump_files_dir", "."
        )
        self.assertIn("file tables configured on all switches", (self.folder / "log").read_text())
        self.assertEqual(len(ports(tables.read_text())), 4 * 11)
        self.assertEqual(ports(on_fabric("dump_fts").stdout), ports(tables.read_text()))
        found = self.figures(
            f"routes {self.site('ibnetdiscover', on_fabric('ibnetdiscover').stdout)}"
        )
        self.assertEqual((found["nodes"], found["switches"]), (6, 4))


class Outputs(SiteTest):
    def test_none_replaces_an_input(self):
        texts = {
            "top.conf": "Include part.conf",
            "part.conf": "SwitchName=s Nodes=n[1-2]",
            "fabric": FABRIC,
            "job.goal": "num_ranks 1 rank 0 {}",
            "hosts": "n1",
            "tuning.json": '{"version": 1, "rules": []}',
        }
        for name, text in texts.items():
            self.write(name, text)
        (self.folder / "link").symlink_to("job.goal")
        site = "--topology slurm:top.conf"
        job = f"{site} --trace job.goal --hostfile hosts"
        for words in [
            f"run {job} --report job.goal",
            f"run {job} --report link",
            f"run {job} --report tuning.json",
            f"flow {job} --report part.conf",
            f"place {job} --output ./hosts",
            f"sweep {site} --report top.conf",
            "routes --topology ibnetdiscover:fabric --opensm fabric",
        ]:
            command = [BUILD / "bin/sluice", "sim", *words.split()]
            done = run(*command, cwd=self.folder, env={"SLUICE_TUNING": "tuning.json"})
            self.assert_fails(done, 2, f"{words.split()[-1]} is an input too")
        self.assertEqual({name: (self.folder / name).read_text() for name in texts}, texts)


class Flow(SiteTest):
    def test_a_tapered_tree_is_as_slow_as_its_taper(self):
        figures = self.figures("flow --topology pgft:m=8x4,w=1x2 --traffic shift:8 --bytes 1000")
        self.assertEqual((figures["least_time_ns"], figures["mean_hops"]), (4 * 80, 2))

    def test_ranks_of_one_node_need_no_network(self):
        job = "flow --topology switch:4 --traffic stencil:4x4,wrap=no --bytes 1 --ppn"
        self.assertEqual(self.figures(f"{job} 4")["network_bytes"], 24)
        self.assertEqual(self.figures(f"{job} 16")["network_bytes"], 0)

    def test_an_adaptive_routing_detours_only_where_it_pays(self):
        def figures(routing, traffic):
            return self.figures(
                f"flow --topology dragonfly:2 --routing {routing} --traffic {traffic}"
            )

        self.assertLess(
            figures("ugal", "uniform")["mean_hops"], 1.1 * figures("min", "uniform")["mean_hops"]
        )
        self.assertLess(
            figures("ugal", "adv:1")["least_time_ns"], figures("min", "adv:1")["least_time_ns"] / 3
        )

    def test_refuses_a_job_that_does_not_fit(self):
        for words, cause in [
            ("--traffic stencil:3x3", "too few nodes for 9 ranks"),
            ("--traffic alltoall:100000", "too large"),
            ("--traffic stencl", "or stencil:SIZES"),
            ("--traffic adv:1", "needs a dragonfly\n"),
            ("--traffic alltoall:2 --nodes node1,n2", "no host 'n2'"),
            ("--traffic alltoall:2 --nodes node1,1", "twice"),
            ("--trace t --bytes 1", "--bytes has no effect with --trace"),
            ("--names n[1-7]", "7 names, and there are 8 nodes"),
        ]:
            self.assert_fails(sim(f"flow --topology switch:8 {words}"), 2, cause)


if __name__ == "__main__":
    unittest.main()
