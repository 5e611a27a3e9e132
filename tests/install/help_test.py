"""Every command has a --help with an example, and a manual page that says the same."""

import re
import shutil
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest, run

SOURCE = Path(__file__).resolve().parents[2]
PAGES = BUILD / "share/man/man1"
PROGRAMS = sorted((BUILD / "bin").iterdir())
SUBCOMMANDS = re.findall(r"^\.SS sluice (.*)", (PAGES / "sluice.1").read_text(), re.MULTILINE)


def help_of(program, *words):
    done = run(program, *words, "--help")
    assert (done.returncode, done.stderr) == (0, ""), done
    return done.stdout[done.stdout.rindex("Usage: ") :]


class Help(LaunchTest):
    def test_every_program_has_an_example_and_a_page(self):
        self.assertLessEqual({"mpicc", "mpiexec", "sluice"}, {path.name for path in PROGRAMS})
        for program in PROGRAMS:
            with self.subTest(program.name):
                name = re.escape(program.resolve().name)
                self.assertRegex(help_of(program), rf"\nExamples?:\s+{name} ")
                page = (PAGES / f"{program.name}.1").read_text()
                self.assertIn(program.name, re.search(r"NAME\n(.*) \\-", page)[1].split(", "))

    def test_every_subcommand_has_an_example(self):
        for words in SUBCOMMANDS:
            with self.subTest(words):
                text = help_of(BUILD / "bin/sluice", *words.split())
                self.assertRegex(text, rf"\nExamples?:\s.*sluice {words}\b")

    def test_the_helps_lead_to_every_subcommand_in_the_source(self):
        text = "".join(path.read_text() for path in SOURCE.glob("src/**/*.c"))
        defined = re.findall(r"^const struct (?:sl|sim)_command \w+ = ", text, re.MULTILINE)
        self.assertEqual(len(SUBCOMMANDS), len(defined), SUBCOMMANDS)

    def test_a_wrapper_gives_its_compilers_help_first(self):
        output = run(BUILD / "bin/mpicc", "--help", env={"MPICH_CC": "echo asked"}).stdout
        self.assertTrue(output.startswith("asked --help\n\nUsage: mpicc "), output)

    @unittest.skipUnless(shutil.which("groff"), "groff is not installed")
    def test_the_pages_have_every_word_of_the_helps(self):
        for name, subcommands in ("mpicc", []), ("mpiexec", []), ("sluice", SUBCOMMANDS):
            done = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", PAGES / f"{name}.1")
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            for words in ["", *subcommands]:
                with self.subTest(f"{name} {words}"):
                    wanted = help_of(BUILD / "bin" / name, *words.split()).split()[1:]
                    shown = [word for word in done.stdout.split() if word != "DESCRIPTION"]
                    self.assertIn("".join(wanted), "".join(shown))

    def test_the_manual_has_every_option_of_mpiexec(self):
        terms = re.findall(r"^  (-.*?)  ", help_of(BUILD / "bin/mpiexec"), re.MULTILINE)
        options = set(re.findall(r"(?<!\S)-[-\w]+", " ".join(terms)))
        written = re.findall(r"`(-[-\w]+)", (SOURCE / "docs/mpiexec.md").read_text())
        self.assertIn("--bind-to", options)
        self.assertEqual(options - set(written), set())


if __name__ == "__main__":
    unittest.main()
