# devices: cpu
# sanitized: no
"""Installs the build, moves the install, and builds and runs the example against it outside the checkout."""
import pathlib
import re
import shlex
import shutil
import tempfile
import unittest

from cases import BUILD, ROOT, run

FLAGS = ['-Wall', '-Wextra', '-pedantic', '-Werror']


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

    def test_programs_and_scripts_give_help_and_one_version(self):
        scripts = [path for path in (ROOT / 'scripts').iterdir() if path.is_file() and not path.suffix]
        programs = list((self.prefix / 'bin').iterdir())
        self.assertGreaterEqual(len(programs), 2)
        for program in programs + scripts:
            self.assertRegex(run(program, '--help'), f'^[Uu]sage: .*{program.name}')
        self.assertEqual(len({run(program, '--version').split()[1] for program in programs + scripts}), 1)


if __name__ == '__main__':
    unittest.main()
