"""A flow on two ranks, with a formula and multigrid, gives one result under each mechanism, and the host's."""
import json
import pathlib
import subprocess
import tempfile
import unittest

from emulation import BIN, MECHANISMS, under_each_mechanism

CASE = {'mesh': {'box': {'min': [0, 0], 'max': [1, 1], 'cells': [48, 40], 'stretch': [0, 1]}},
        'fluid': {'viscosity': 0.01},
        'boundaries': {'ymax': {'type': 'wall', 'velocity': ['40*t*x*(1 - x)', 0]}, '*': {'type': 'wall'}},
        'time': {'step': 0.02, 'steps': 4},
        'output': {'probes': [[0.5, 0.97], [0.2, 0.8]], 'forces': ['ymax']}}


class Flow(unittest.TestCase):
    def test_two_ranks(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / 'case.yaml').write_text(json.dumps(CASE))

        def command(name, device='gpu'):
            return [BIN / 'cellstride', 'run', folder / 'case.yaml', '--device', device, '-o', folder / name]

        def figures(name, device='gpu'):
            summary = json.loads((folder / name / 'summary.json').read_text())
            self.assertEqual((summary['device'], summary['ranks'], summary['steps']), (device, 2, 4))
            return [*summary['forces']['ymax'], *(u for probe in summary['probes'] for u in probe['velocity'])]

        def fields(name):
            return [path.read_bytes() for path in sorted((folder / name).rglob('*.vtu'))]

        under_each_mechanism(command, ranks=2)
        subprocess.run(['mpirun', '-n', '2', *command('host', 'cpu')], check=True)
        emulated = figures(MECHANISMS[0])
        for mechanism in MECHANISMS[1:]:
            self.assertEqual(figures(mechanism), emulated)
            self.assertTrue(fields(mechanism) and fields(mechanism) == fields(MECHANISMS[0]), mechanism)
        self.assertGreater(max(emulated), 0.1)
        for found, on_host in zip(emulated, figures('host', 'cpu'), strict=True):
            self.assertAlmostEqual(found, on_host, delta=1e-7)


if __name__ == '__main__':
    unittest.main()
