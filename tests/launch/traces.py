"""Reading a trace through otf2-print."""

import os
import re
import unittest
from collections import namedtuple

from launching import BUILD, run

SUBJECT = BUILD / "tests/bin/subject_mpi"
Event = namedtuple("Event", "kind location time text")
needs_otf2 = unittest.skipUnless(os.environ.get("HAS_OTF2") == "ON", "built without OTF2")


def printed(test, directory, *options):
    """Without the numbers of definitions, and the locations that ranks stand for."""
    done = run("otf2-print", "-Werror", *options, directory / "traces.otf2")
    test.assertEqual((done.returncode, done.stderr), (0, ""))
    test.assertNotIn("INVALID", done.stdout)
    return re.sub(r' \("thread 0" <\d+>\)| <\d+>', "", done.stdout)


def events(test, directory):
    rows = re.findall(r"^([A-Z_0-9]+) +(\d+) +(\d+) *(.*)$", printed(test, directory), re.M)
    return [Event(kind, int(where), int(when), text) for kind, where, when, text in rows]
