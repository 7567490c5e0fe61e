# devices: cpu
"""Installs the build, moves the install, and builds and runs the example against it outside the checkout."""
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest

BUILD = pathlib.Path(os.environ['CELLSTRIDE_BUILD']).resolve()
SANITIZED = 'CELLSTRIDE_SANITIZE:BOOL=ON' in (BUILD / 'CMakeCache.txt').read_text()
FLAGS = ['-Wall', '-Wextra', '-pedantic', '-Werror'] + ['-fsanitize=address,undefined'] * SANITIZED


def run(*command, **environment):
    done = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f'{command}\n{done.stdout}{done.stderr}'
    return done.stdout


class InstallTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        run('cmake', '--install', BUILD, '--prefix', cls.folder / 'first')
        cls.prefix = (cls.folder / 'first').rename(cls.folder / 'moved')
        cls.library = next(cls.prefix.rglob('libcellstride.so'))
        cls.examples = cls.prefix / 'share/doc/cellstride/examples'

    def check_example(self, program):
        peak = float(re.search(r'peaks at ([0-9.]+)', run(program))[1])
        self.assertAlmostEqual(peak, 0.0736713533, delta=5e-6)

    def test_cmake_package(self):
        build = self.folder / 'build'
        run('cmake', '-S', self.examples, '-B', build, f'-DCMAKE_PREFIX_PATH={self.prefix}', CFLAGS=' '.join(FLAGS))
        run('cmake', '--build', build, '--target', 'example-poisson')
        self.check_example(build / 'example-poisson')

    def test_pkg_config_from_c99_and_from_cxx(self):
        found = run('pkg-config', '--cflags', '--libs', 'cellstride', PKG_CONFIG_PATH=self.library.parent / 'pkgconfig')
        for compiler in ['cc', '-std=c99'], ['c++', '-std=c++11', '-xc++']:
            run(*compiler, *FLAGS, self.examples / 'poisson.c', *shlex.split(found), '-o', self.folder / 'poisson')
            self.check_example(self.folder / 'poisson')

    def test_library_has_a_soname_and_shows_the_public_calls_alone(self):
        self.assertRegex(run('readelf', '-d', self.library), r'SONAME.*\[libcellstride\.so\.\d+\]')
        headers = ''.join(header.read_text() for header in (self.prefix / 'include').rglob('*.h'))
        declared = set(re.findall(r'^CS_API\b[^;]*?\b(cs_\w+)\(', headers, re.MULTILINE))
        shown = set(run('nm', '-D', '--defined-only', '--format=just-symbols', self.library).split())
        self.assertEqual(shown, declared)

    def test_programs_find_their_library(self):
        for program in 'cellstride', 'cellstride-bench':
            self.assertRegex(run(self.prefix / 'bin' / program, '--version'), rf'^{program} \d')


if __name__ == '__main__':
    unittest.main()
