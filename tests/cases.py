"""What the tests that run cases share. A test file derives from CaseTest and ends with cases.main()."""
import csv
import json
import os
import pathlib
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parent.parent
BUILD = pathlib.Path(os.environ['CELLSTRIDE_BUILD']).resolve()
COMMAND = BUILD / 'bin' / 'cellstride'
DEVICE = os.environ.get('CELLSTRIDE_TEST_DEVICE', 'cpu')
EXAMPLES = ROOT / 'examples'
SHARED = pathlib.Path(os.environ.get('CELLSTRIDE_SHARED', '../shared')).resolve()
SKIPPED = 77


def cavity(**sections):
    """A small case to vary."""
    return {'mesh': {'box': {'min': [0, 0], 'max': [1, 1], 'cells': [12, 10]}},
            'fluid': {'viscosity': 0.01},
            'boundaries': {'ymax': {'type': 'wall', 'velocity': [1, 0]}, '*': {'type': 'wall'}},
            'time': {'step': 0.05, 'steps': 10},
            **sections}


def run(*command, **environment):
    """The output of a command, which must succeed."""
    done = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, f'{command}\n{done.stdout}{done.stderr}'
    return done.stdout


def read_csv(path):
    with open(path, newline='', encoding='utf-8') as file:
        return list(csv.DictReader(file))


class CaseTest(unittest.TestCase):
    """Each test has an empty folder. A case is a dict, the text or the bytes of a file, or a path."""

    def setUp(self):
        self.folder = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.results = self.folder / 'results'

    def command(self, case, *options, ranks=1, device=DEVICE, out='results'):
        if not isinstance(case, pathlib.Path):
            text = json.dumps(case, ensure_ascii=False) if isinstance(case, dict) else case
            case = self.folder / 'case.yaml'
            case.write_bytes(text.encode() if isinstance(text, str) else text)
        launcher = ['mpirun', '-n', str(ranks)] if ranks > 1 else []
        return [*launcher, COMMAND, 'run', case, '--device', device, '-o', self.folder / out, *options]

    def attempt(self, case, *options, **where):
        return subprocess.run(self.command(case, *options, **where), capture_output=True, errors='replace', timeout=500)

    def solve(self, case, *options, out='results', **where):
        """Runs a case, which must succeed, and returns its summary."""
        result = self.attempt(case, *options, out=out, **where)
        self.assertEqual(result.returncode, 0, result.stderr)
        return self.summary(out)

    def assert_fails(self, status, words, case, *options, **where):
        """The run ends with this status and one message, which has these words."""
        result = self.attempt(case, *options, **where)
        self.assertEqual((result.returncode, result.stderr.count(words)), (status, 1), result.stderr)
        return result.stderr

    def summary(self, out='results'):
        return json.loads((self.folder / out / 'summary.json').read_text(encoding='utf-8'))

    def history(self, out='results'):
        return read_csv(self.folder / out / 'history.csv')

    def checkpointed(self, name, out='results'):
        """The values of a part that has an element for each cell."""
        data = (self.folder / out / 'checkpoint.bin').read_bytes()
        n_parts, _, n_cells = struct.unpack_from('<IIQ', data, 16)
        entries = struct.iter_unpack('<108sIIIQ', data[80:80 + 128 * n_parts])
        stride, offset = {entry[0].rstrip(b'\0').decode(): entry[2::2] for entry in entries}[name]
        return struct.unpack_from(f'<{n_cells * stride}d', data, offset)

    def shared(self, name):
        if not (SHARED / name).exists():
            self.skipTest(f'there is no {SHARED / name}')
        return SHARED / name

    def assert_probes_agree(self, summary, other, tolerance):
        self.assertTrue(summary['probes'])
        for a, b in zip(summary['probes'], other['probes'], strict=True):
            for u, v in zip(a['velocity'], b['velocity']):
                self.assertAlmostEqual(u, v, delta=tolerance, msg=a['point'])


def lacks_gpu():
    check = [COMMAND, 'run', '/dev/stdin', '--check']
    return 'there is no GPU' in subprocess.run(check, input=json.dumps(cavity()), capture_output=True, text=True).stdout


def main():
    """Runs the file's tests. If any is skipped and none fails, CTest reports a skip."""
    if DEVICE == 'gpu' and lacks_gpu():
        print('skipped: there is no GPU')
        sys.exit(SKIPPED)
    result = unittest.main(exit=False).result
    sys.exit(1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0)
