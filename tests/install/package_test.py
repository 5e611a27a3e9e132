"""The packages, unpacked but not installed: scripts/release/check installs them."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest, run

SOURCE = Path(__file__).resolve().parents[2]


class Packages(LaunchTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.packages = Path(folder.name)
        done = run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.packages)
        assert done.returncode == 0, done

    def check_job(self, prefix):
        program = self.folder / "sum"
        source = SOURCE / "tests/install/consumer/sum.c"
        self.assert_prints(run(prefix / "bin/mpicc", source, "-o", program), [])
        self.assertIn(f"{prefix}/lib/libmpi.so.12", run("ldd", program).stdout)
        done = run(prefix / "bin/mpiexec", "-n", 2, program)
        self.assert_prints(done, ["1 from Sluice, ABI -1"])

    def test_the_tarball_is_one_folder_that_works_anywhere(self):
        (tarball,) = self.packages.glob("*.tar.gz")
        shutil.unpack_archive(tarball, self.folder)
        (prefix,) = self.folder.iterdir()
        self.check_job(prefix)
        self.assertTrue((prefix / "share/doc/sluice/LICENSE").is_file())

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
    def test_the_deb_has_no_file_of_another_mpi(self):
        (deb,) = self.packages.glob("*.deb")
        root = self.folder / "root"
        self.assert_prints(run("dpkg-deb", "--extract", deb, root), [])
        self.check_job(root / "opt/sluice")
        self.assertEqual(sorted(os.listdir(root)), ["opt", "usr"])
        links = [path for path in root.glob("usr/**/*") if path.is_symlink() or path.is_file()]
        self.assertIn(root / "usr/bin/mpiexec.sluice", links)
        for link in links:
            self.assertIn("sluice", link.name)
            self.assertTrue(Path(f"{root}{link.readlink()}").exists(), link)

        needed = set(re.findall(r"\blib[a-z]+", run("dpkg-deb", "--field", deb, "Depends").stdout))
        self.assertLessEqual({"libhwloc", "libjansson", "libsodium"}, needed)
        self.assertEqual(needed & {"libfabric", "libpmix", "libmpich"}, set())


class Prefix(LaunchTest):
    def check(self, prefix):
        return run(SOURCE / "scripts/check-prefix", prefix)

    def test_a_new_folder_will_do(self):
        self.assert_prints(self.check(self.folder / "it's $new" / "sluice"), [])

    def test_what_will_not(self):
        self.assert_fails(self.check(""), 1, "PREFIX is empty")
        self.assert_fails(self.check(f"{SOURCE}/src/.."), 1, "that is the checkout")
        self.assert_fails(self.check("~/sluice"), 1, "has not expanded the '~'")
        self.assert_fails(self.check(self.folder / "a:b"), 1, "takes a ':'")
        self.assert_fails(self.check(self.write("file", "") / "sluice"), 1, "is not a folder")


if __name__ == "__main__":
    unittest.main()
