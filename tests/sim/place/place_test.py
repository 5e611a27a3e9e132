"""sluice sim place."""

import unittest

import site_test
from launching import BUILD
from simulating import mpiexec
from site_test import CONF, FABRIC, sim


class Place(site_test.SiteTest):
    def test_speeds_up_a_scattered_stencil(self):
        hosts = self.folder / "hosts"
        job = "--topology pgft:m=16x8,w=1x2 --traffic stencil:4x16 --bytes 8K"
        figures = self.figures(f"place {job} --nodes random:64 --samples 4 --output {hosts}")
        self.assertGreater(figures["saved_fraction"], 0.25)
        self.assertEqual(sum(family["simulated"] for family in figures["families"]), 4)
        self.assertEqual(len(set(hosts.read_text().split())), 64)
        again = self.figures(f"place {job} --hostfile {hosts} --samples 2")
        self.assertEqual(again["given_time_ns"], figures["best_time_ns"])
        self.assertLessEqual(again["best_time_ns"], again["given_time_ns"])

    def pairs_trace(self, count):
        """Each rank swaps a message with that in the other half."""
        ranks = (
            f"rank {rank} {{\na: send 50000b to {(rank + count // 2) % count} tag 0\n"
            f"b: recv 50000b from {(rank + count // 2) % count} tag 0\n}}\n"
            for rank in range(count)
        )
        return self.write("job.goal", f"num_ranks {count}\n" + "".join(ranks))

    def test_brings_the_partners_of_a_trace_together(self):
        hosts = self.folder / "hosts"
        job = f"{self.site('slurm', CONF)},taper=4 --trace {self.pairs_trace(8)}"
        figures = self.figures(f"place {job} --nodes n[01-04,08-11] --samples 4 --output {hosts}")
        racks = [name < "n05" for name in hosts.read_text().split()]
        self.assertEqual(racks[:4], racks[4:])
        self.assertGreater(figures["saved_fraction"], 0.4)
        replayed = self.figures(f"run {job} --hostfile {hosts}")
        self.assertAlmostEqual(replayed["run_time_ns"], figures["best_time_ns"])

    def test_all_commands_seat_and_hash_ranks_alike(self):
        traces = ",".join(2 * [str(self.pairs_trace(10))])
        job = f"--topology pgft:m=1x8,w=1x5 --routing ecmp --trace {traces} --ppn 3"
        job += " --names n[1-8] --nodes n[5-8,1-4]"

        def links(command, member):
            rows = self.figures(f"{command} {job} --worst 999")["links"]
            return {f"{link['from']} -> {link['to']}": link[member] for link in rows}

        modelled, replayed = links("flow", "bytes"), self.figures(f"run {job}")
        self.assertEqual(modelled, {k: 50000 * n for k, n in links("routes", "flows").items()})
        busiest_bytes = replayed["busiest_link_load"] * replayed["measured_ns"] * 12.5
        self.assertAlmostEqual(modelled[replayed["busiest_link"]], busiest_bytes, delta=1)
        self.assertAlmostEqual(max(modelled.values()), busiest_bytes, delta=1)
        placed = self.figures(f"place {job} --samples 2")
        self.assertAlmostEqual(placed["given_time_ns"], replayed["run_time_ns"])

    def test_names_each_host_of_a_fabric_once(self):
        hosts = self.folder / "hosts"
        job = f"{self.site('ibnetdiscover', FABRIC)} --trace {self.pairs_trace(10)}"
        self.figures(f"place {job} --ppn 2 --samples 2 --output {hosts}")
        self.assertCountEqual(hosts.read_text().split(), 2 * ["n01", "n02", "n03", "n04", "store"])
        self.figures(f"run {job} --hostfile {hosts}")

    def test_several_processes_find_the_same(self):
        words = "place --topology dragonfly:2 --routing ugal --traffic stencil:4x4 --samples 3"
        done = mpiexec("-n", 2, BUILD / "bin/sluice", "sim", *words.split())
        self.assertEqual((done.returncode, done.stdout), (0, sim(words).stdout))

    def test_a_job_on_one_node_stays_as_it_is(self):
        figures = self.figures("place --topology switch:2 --traffic stencil:2x2 --ppn 4")
        self.assertEqual((figures["best_family"], figures["saved_fraction"]), ("as given", 0))

    def test_a_pattern_ends_with_its_last_delivery(self):
        job = "place --topology switch:4 --samples 2 --traffic"
        self.assertEqual(self.figures(f"{job} stencil:1")["given_time_ns"], 0)
        figures = self.figures(f"{job} alltoall:2 --bytes 1000")
        self.assertEqual(figures["given_time_ns"], 2 * 50 + 100 + 80)

    def test_says_what_is_wrong_before_it_searches(self):
        self.assert_fails(sim("place --topology switch:4"), 2, "name a job")
        nameless = self.site("ibnetdiscover", FABRIC.replace('# "', '# "localhost '))
        self.assert_fails(sim(f"place {nameless} --traffic alltoall:2"), 2, "--node-name-map")
        done = sim(
            f"place --topology switch:4 --traffic alltoall:4 --output {self.folder}/no/hosts"
        )
        self.assert_fails(done, 1, "no/hosts")


if __name__ == "__main__":
    unittest.main()
