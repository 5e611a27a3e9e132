"""Pages in Chromium: every control is worked, and what then stands there is read back."""

import html
import json
import os
import re
import shutil
import unittest

from launching import LaunchTest, run

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = unittest.skipUnless(CHROMIUM, "needs Chromium")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --dump-dom"""
VISITOR = """<script>
const all = selector => [...document.querySelectorAll(selector)], tips = [], errors = [];
addEventListener("error", event => errors.push(event.message));
function point(area, across, down) {
    const { left, top, width, height } = area.getBoundingClientRect();
    const place = { clientX: left + across * width, clientY: top + down * height };
    area.dispatchEvent(new PointerEvent("pointermove", place));
    tips.push(tip.textContent);
}
point(all(".area")[1], %f, %f);
for (const button of all("button")) {
    button.click();
    for (const area of all(".area")) point(area, 0.52, 0.24);
}
for (const slider of all("input")) {
    slider.value = slider.max;
    slider.dispatchEvent(new Event("input"));
}
function collides(foot) {
    const boxes = [...foot.children].map(label => label.getBoundingClientRect());
    const shown = boxes.filter(box => box.width);
    return shown.length < 2 || shown.some((box, i) => i > 0 && box.left < shown[i - 1].right);
}
const seen = {
    collisions: all(".foot").filter(collides).length,
    errors, tips, title: all("h1")[0]?.textContent, sections: all("h2").map(h => h.textContent),
    text: all("main")[0].innerText, foreign: all("img, u, td.text i, li i").length,
    elements: all("*").length, overflows: document.documentElement.scrollWidth > innerWidth,
};
parent.document.getElementById(name).textContent = JSON.stringify(seen);
</script>"""


def framed(name, page, width, across, down):
    """The visitor points first at that place of the second figure."""
    source = html.escape(page.read_text() + VISITOR % (across, down))
    return f'<p id="{name}"></p><iframe name="{name}" width="{width}" srcdoc="{source}"></iframe>'


class BrowserTest(LaunchTest):
    def visit(self, frames):
        """All in one browser, as starting it takes the most time."""
        page = self.write("all.html", '<!DOCTYPE html><meta charset="utf-8">' + "".join(frames))
        flags = [*FLAGS.split(), f"--user-data-dir={self.folder}/profile"]
        done = run(CHROMIUM, *flags, *["--no-sandbox"] * (os.geteuid() == 0), page.as_uri())
        texts = re.findall(r'<p id="\w+">(.+?)</p>', done.stdout)
        self.assertEqual(len(texts), len(frames), done.stderr)
        for seen in map(json.loads, map(html.unescape, texts)):
            self.assertEqual((seen["errors"], seen["foreign"], seen["overflows"]), ([], 0, False))
            self.assertEqual(seen["collisions"], 0)
            self.assertNotRegex(seen["text"] + " ".join(seen["tips"]), "NaN|undefined|Infinity")
            yield seen
