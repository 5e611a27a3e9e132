"""The page of a job's traffic, in Chromium."""

import unittest
from pathlib import Path

from browsing import BrowserTest, framed, needs_chromium
from launching import BUILD, run


@needs_chromium
class Page(BrowserTest):
    def visit(self, frames):
        for seen in super().visit(frames):
            self.assertIn("Queues", seen["sections"])
            yield seen

    def test_4096_ranks_with_unkind_names_and_a_report_of_version_1(self):
        large_page, old_page = self.folder / "large.html", self.folder / "old.html"
        sample = Path(__file__).with_name("traffic_v1.json")
        self.assert_prints(run(BUILD / "tests/bin/report_test", large_page), [])
        self.assert_prints(run(BUILD / "tests/bin/report_test", old_page, sample), [])
        self.assertLess(large_page.stat().st_size, 4 << 20)
        self.assertNotRegex(old_page.read_text(), r"(src|href)=|url\(|@import")
        large, old = self.visit(
            [
                framed("large", large_page, 360, 0.613, 0.246),
                framed("old", old_page, 1280, 0.1, 0.9),
            ]
        )

        name = '</script><img src=x onerror=alert(1)> & "é" <!--'
        self.assertEqual(large["title"], f"Traffic of {name}")
        self.assertEqual(large["tips"][0], "ranks 992-1023 to ranks 2496-2527\n2.73 h")
        self.assertIn("Port <i>mlx5_0</i>:1 of host node125", large["text"])
        self.assertIn("<u>?0", large["text"])
        self.assertLess(large["elements"], 5000)
        self.assertRegex(old["tips"][0], r"^rank 3 to rank 0\n\d+ ms")
        self.assertIn("Ranks 1-3 stalled", old["text"])


if __name__ == "__main__":
    unittest.main()
