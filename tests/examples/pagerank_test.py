"""The PageRank example, against a serial computation, and on files as people have them."""

import gzip
import random
import unittest
from collections import Counter

from launching import BUILD, LaunchTest, mpiexec, run

PAGERANK = BUILD / "examples/pagerank/pagerank"
EDGES = [(1, 20), (20, 1), (20, 300), (1, 300), (4000, 1)]


def serial_scores(edges, damping=0.85):
    """Solves y = 1 + damping * M y, where M leaves out the pages with no links, and scales y.

    That equals PageRank with such pages linking to all, by another road than the example's.
    """
    link_count = Counter(source for source, _ in edges)
    inbound = {page: [] for edge in edges for page in edge}
    for (source, target), repeats in Counter(edges).items():
        inbound[target].append((source, damping * repeats / link_count[source]))
    y = dict.fromkeys(inbound, 1.0)
    for _ in range(200):
        for page, links in inbound.items():
            y[page] = 1 + sum(y[source] * weight for source, weight in links)
    total = sum(y.values())
    return {page: value / total for page, value in y.items()}


def lines(form, edges=EDGES):
    return "".join(form.format(*edge) for edge in edges)


class PagerankTest(LaunchTest):
    def scores(self, done):
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = [line.split() for line in done.stdout.splitlines()[1:]]
        scores = {int(page): float(value) for page, value in rows}
        self.assertEqual(list(scores.values()), sorted(scores.values(), reverse=True))
        return scores

    def assert_close(self, got, wanted):
        self.assertEqual(got.keys(), wanted.keys())
        self.assertLess(max(abs(got[page] / wanted[page] - 1) for page in got), 1e-9)

    def run_on(self, content):
        path = self.folder / "edges.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run(PAGERANK, path)

    def test_it_equals_a_serial_computation(self):
        generator = random.Random(1)
        ids = [0, 2**63 - 1, *(generator.getrandbits(50) for _ in range(400))]
        weights = [1 / (1 + k) ** 0.8 for k in range(len(ids))]
        sources = generator.choices(ids[:300], weights[:300], k=1500)
        links = list(zip(sources, generator.choices(ids[::-1], weights, k=1500)))
        edges = generator.choices(links, k=70000)
        wanted = serial_scores(edges)
        path = self.write("edges.txt", lines("{}\t{}\n", edges))
        for ranks in 1, 7:
            done = mpiexec("-n", ranks, PAGERANK, "--top", 1000, path)
            self.assertIn(f"# {len(wanted)} pages, 70000 links", done.stdout)
            self.assert_close(self.scores(done), wanted)

    def test_more_ranks_than_edges_from_a_pipe(self):
        done = mpiexec("-n", 4, PAGERANK, "--damping=0.5", "-", input="1 2\n2 3")
        self.assert_close(self.scores(done), serial_scores([(1, 2), (2, 3)], 0.5))

    def test_a_made_graph_is_the_same_on_any_number_of_ranks(self):
        one, three = (self.scores(mpiexec("-n", n, PAGERANK, "--rmat", 8)) for n in (1, 3))
        self.assert_close(three, one)
        self.assertEqual((len(one), next(iter(one))), (10, 0))

    def test_files_as_people_have_them(self):
        for text in (
            "# Directed graph\r\n# FromNodeId\tToNodeId\r\n" + lines("{}\t{}\r\n"),
            "\ufeff" + lines("{},{}\r"),
            "Links from one page to another\n\n% sym\n" + lines("  {}   {} # why\n\n"),
            '"Target node";"Source node"\n;\n' + lines('"{1}"; {0}\n'),
            "# ToNodeId FromNodeId\n" + lines("{1}.0 {0}.0\n"),
            "ToNodeId\t# FromNodeId\n" + lines("{1}\t{0}\n"),
            ",src,dst,weight\n" + lines("7,{},{},0.5\n"),
        ):
            with self.subTest(text):
                self.assert_close(self.scores(self.run_on(text)), serial_scores(EDGES))

    def test_a_bad_file_is_refused_with_its_line(self):
        for content, cause in (
            ("1 2\r\n\r\n3 -4\r\n", ":3: '-4' is not a page"),
            ("1 2\n3 9223372036854775808\n", ":2: '9223372036854775808' is not a page"),
            ("x1 2\n3 4\n", ":1: 'x1' is not a page"),
            ("1,234;5\n", ":1: '1,234' is not a page"),
            ("1,2\n3,\n", ":2: an edge needs two pages"),
            ("1 2\n3 4 5\n", ":2: the line has 3 columns"),
            ("1,2\n#DIV/0!,3\n", ":2: '#DIV/0' is a spreadsheet's error"),
            ("a b\n", "has no edges"),
            ("1" * 5000, ":1: the line is longer"),
            ("%%MatrixMarket matrix\n", "Matrix Market"),
            (gzip.compress(b"1 2\n"), "unpack"),
        ):
            with self.subTest(cause):
                self.assert_fails(self.run_on(content), 1, cause)

    def test_one_rank_reports_a_failure(self):
        done = mpiexec("-n", 3, PAGERANK, self.folder / "absent")
        self.assertEqual((done.returncode, done.stderr.count("cannot open")), (1, 1))
        self.assert_fails(run(PAGERANK, "--damping", "1", "-"), 2, "from 0 to 0.99, not '1'")


if __name__ == "__main__":
    unittest.main()
