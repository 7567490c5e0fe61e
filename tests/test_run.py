"""cellstride run against published and exact flows, and what it does with time, failure and its folder."""
import math
import os
import pty
import subprocess
import sys

import cases
from cases import cavity


def channel(**sections):
    return {'constants': {'H': 2, 'U': 1.5, 'nu': 'U*H/30'},
            'mesh': {'box': {'min': [0, 0], 'max': [3, 'H'], 'cells': [12, 32]}},
            'fluid': {'viscosity': 'nu', 'density': 2},
            'boundaries': {'xmin': {'type': 'inlet', 'velocity': ['4*U*y*(H - y)/H^2', 0]},
                           'xmax': {'type': 'outlet', 'pressure': 5}, '*': 'wall'},
            'time': 'steady', **sections}


class Published(cases.CaseTest):
    def test_the_cavity_matches_ghia_on_any_ranks_and_device(self):
        case = cases.EXAMPLES / 'cavity.yaml'
        on_host = self.solve(case, device='cpu', out='host')
        for ranks in (2, 4) if cases.DEVICE == 'cpu' else (1, 2, 4):
            summary = self.solve(case, '--overwrite', ranks=ranks)
            self.assertEqual((summary['cells'], summary['ranks'], summary['device']), (4096, ranks, cases.DEVICE))
            self.assertEqual(summary['device_bytes'] > 0, cases.DEVICE == 'gpu')
            self.assert_probes_agree(summary, on_host, 1e-5)
        table = subprocess.run([sys.executable, cases.EXAMPLES / 'compare_cavity.py', self.results],
                               capture_output=True, text=True)
        self.assertEqual(table.returncode, 0, table.stdout + table.stderr)


class Exact(cases.CaseTest):
    def test_poiseuille_flow(self):
        output = {'probes': [[1, 1], [2, 1]], 'forces': ['ymin'], 'flow_rates': '*',
                  'lines': {'across, "here"': {'from': [2, 0], 'to': [2, 'H'], 'points': 9}}}
        summary = self.solve(channel(output=output), ranks=2)
        self.assertTrue(summary['converged'])
        slope = 2 * 0.1 * 8 * 1.5 / 2 ** 2
        for probe in summary['probes']:
            self.assertAlmostEqual(probe['pressure'], 5 + slope * (3 - probe['point'][0]), delta=0.01)
        self.assertAlmostEqual(summary['forces']['ymin'][0], slope * 3, delta=0.02)
        self.assertAlmostEqual(summary['flow_rates']['xmax'], 2, delta=2e-3)
        self.assertEqual(list(summary['flow_rates']), ['xmin', 'xmax', 'ymin', 'ymax'])
        self.assertAlmostEqual(sum(summary['flow_rates'].values()), 0, delta=1e-6)
        rows = cases.read_csv(self.results / 'lines.csv')
        self.assertEqual([(row['line'], float(row['y'])) for row in rows],
                         [('across, "here"', i / 4) for i in range(9)])
        for row in rows:
            self.assertAlmostEqual(float(row['u']), 1.5 * float(row['y']) * (2 - float(row['y'])), delta=5e-3)
        last = self.history()[-1]
        self.assertEqual((int(last['step']), float(last['force_x:ymin']), float(last['flow_rate:xmax'])),
                         (summary['steps'], summary['forces']['ymin'][0], summary['flow_rates']['xmax']))

    def test_the_taylor_green_vortex_decays(self):
        summary = self.solve({'mesh': {'box': {'max': ['2*pi', '2*pi'], 'cells': [48, 48], 'periodic': ['x', 'y']}},
                              'fluid': {'viscosity': 0.1},
                              'initial': {'velocity': ['sin(x)*cos(y)', '-cos(x)*sin(y)'],
                                          'pressure': '(cos(2*x) + cos(2*y))/4'},
                              'time': {'cfl': 0.5, 'end': 1},
                              'output': {'probes': [[1, 2]], 'probe_history': True}})
        self.assertEqual(summary['time'], 1)
        pressure = (math.cos(2) + math.cos(4)) / 4 * math.exp(-0.4)
        self.assertAlmostEqual(summary['probes'][0]['pressure'], pressure, delta=5e-3)
        for row in self.history():
            decay = math.exp(-0.2 * float(row['time']))
            self.assertAlmostEqual(float(row['kinetic_energy']), decay ** 2 / 4, delta=1e-3)
            self.assertAlmostEqual(float(row['probe1:u']), math.sin(1) * math.cos(2) * decay, delta=3e-3)
            self.assertLess(float(row['cfl']), 0.51)

    def test_each_scalar_condition_reaches_the_flow(self):
        summary = self.solve({'mesh': {'box': {'max': [1, 1], 'cells': [16, 3]}},
                              'fluid': {'viscosity': 1},
                              'scalars': {'T': {'diffusivity': 2}, 'c': {'diffusivity': 1}},
                              'boundaries': {'xmin': {'type': 'wall', 'T': {'flux': 6}, 'c': 1},
                                             'xmax': {'type': 'wall', 'T': {'exchange': 3, 'ambient': 10}},
                                             '*': 'wall'},
                              'source': {'c': 2}, 'time': 'steady',
                              'output': {'probes': [[0, 0.5], [1, 0.5]], 'fluxes': ['xmin', 'xmax']}})
        for probe, temperature, concentration in zip(summary['probes'], (15, 12), (1, 2)):
            self.assertAlmostEqual(probe['T'], temperature, delta=1e-3)
            self.assertAlmostEqual(probe['c'], concentration, delta=5e-3)
        self.assertAlmostEqual(summary['fluxes']['xmax']['T']['diffusion'], -6, delta=1e-3)
        self.assertAlmostEqual(float(self.history()[-1]['diffusion_c:xmin']), -2, delta=1e-3)

    def test_buoyancy_gives_a_still_fluid_its_weight(self):
        summary = self.solve(cavity(boundaries={'*': 'wall'}, gravity=[0, -10], initial={'T': 3},
                                    scalars={'T': {'diffusivity': 0.01, 'expansion': 0.1, 'reference': 1}},
                                    output={'probes': [[0.5, 0.25], [0.5, 0.75]]}))
        low, high = summary['probes']
        self.assertAlmostEqual(high['pressure'] - low['pressure'], 1, delta=1e-5)

    def test_a_held_bulk_velocity_reports_its_driving(self):
        summary = self.solve({'mesh': {'box': {'max': [1, 2], 'cells': [3, 40], 'periodic': 'x'}},
                              'fluid': {'viscosity': 0.5}, 'boundaries': {'*': 'wall'},
                              'source': {'bulk_velocity': [2, 0]}, 'time': 'steady'})
        self.assertAlmostEqual(summary['driving'], 3, delta=0.01)
        self.assertEqual(float(self.history()[-1]['driving']), summary['driving'])


class Time(cases.CaseTest):
    def test_a_run_ends_exactly_at_its_end(self):
        for step, end, steps in (0.1, 0.3, 3), (0.01, 1.1, 110), (0.1, 0.31, 4), (0.1, 0.37, 4), (1, 0.2, 1), (1, 0, 0):
            summary = self.solve(cavity(time={'step': step, 'end': end}), '--overwrite')
            self.assertEqual((summary['steps'], summary['time'], summary['converged']), (steps, end, True))
            rows = self.history()
            self.assertEqual([int(row['step']) for row in rows], list(range(1, steps + 1)))
            self.assertAlmostEqual(sum(float(row['dt']) for row in rows), end, delta=1e-12)
            self.assertTrue(all(min(step, end) / 2 <= float(row['dt']) <= step for row in rows))

    def test_a_cfl_step_keeps_under_its_limit(self):
        self.solve(cavity(time={'cfl': 50, 'max_step': 0.125, 'steps': 30}))
        self.assertEqual(max(float(row['dt']) for row in self.history()), 0.125)

    def test_a_steady_run_at_its_limit_fails_with_results_and_can_go_on(self):
        self.assert_fails(1, 'has not converged in 3 iterations', channel(solver={'max_iterations': 3}), ranks=2)
        self.assertEqual((self.summary()['converged'], self.summary()['steps']), (False, 3))
        self.assertTrue((self.results / 'fields.pvd').exists())
        self.assertTrue(self.solve(channel(), '--restart')['converged'])

    def test_a_run_that_blows_up_stops_there_and_says_so(self):
        case = cavity(source={'momentum': ['t > 0.17 ? 1e300*y : 0', 0]})
        for ranks in 1, 3:
            self.assert_fails(1, 'blew up at step 4', case, '--overwrite', ranks=ranks)
            self.assertEqual((self.summary()['status'], self.summary()['converged']), ('failed', False))
            self.assertEqual(len(self.history()), 3)


class Folder(cases.CaseTest):
    def names(self):
        return sorted(str(path.relative_to(self.results)) for path in self.results.rglob('*'))

    def test_results_go_beside_the_case(self):
        command = self.command(cavity(output={'fields': False, 'checkpoint': False}))
        subprocess.run(command[:command.index('-o')], cwd='/', check=True, capture_output=True)
        self.assertEqual(self.names(), ['history.csv', 'report.html', 'summary.json'])

    def test_an_earlier_run_is_left_alone(self):
        first = self.solve(cavity())
        self.assert_fails(2, 'holds an earlier run', cavity(), ranks=2)
        self.assert_fails(2, 'outside the mesh', cavity(output={'probes': [[2, 2]]}), '--overwrite')
        self.assertEqual(self.summary(), first)

    def test_overwriting_removes_only_what_a_run_wrote(self):
        self.solve(cavity(output={'fields': {'steps': 5}, 'lines': {'a': {'from': [0, 0], 'to': [1, 1]}}}))
        kept = ['fields/mine.vtu', 'fields/step_000005.vtu.png', 'notes.txt']
        for name in kept:
            (self.results / name).write_text('mine')
        self.solve(cavity(output={'fields': False, 'checkpoint': False, 'report': False}), '--overwrite')
        self.assertEqual(self.names(), sorted([*kept, 'fields', 'history.csv', 'summary.json']))

    def test_a_folder_that_cannot_be_made_fails_the_run(self):
        (self.folder / 'file').touch()
        self.assert_fails(1, 'cannot write', cavity(), out='file/results', ranks=2)

    def test_a_check_writes_nothing(self):
        self.assertEqual(self.attempt(cavity(), '--check').returncode, 0)
        self.assert_fails(2, '"xmin" has no condition', cavity(boundaries={'ymax': 'wall'}), '--check')
        self.assertFalse(self.results.exists())


class Command(cases.CaseTest):
    def test_help_version_and_mistakes(self):
        for words, status, text in (('--help', 0, 'run '), ('run -h', 0, '--restart'),
                                    ('--version', 0, 'cellstride 0.'), ('mesh --version', 0, 'cellstride 0.'),
                                    ('devices --help', 0, 'Usage'), ('help run', 0, '--check'),
                                    ('', 2, 'no command'), ('walk', 2, '"walk"'), ('run', 2, 'CASE.yaml'),
                                    ('run a b', 2, '"b"'), ('run a --fast', 2, '--fast'), ('run a -o', 2, 'DIR'),
                                    ('run a --device=tpu', 2, '"tpu"'), ('run a --restart --overwrite', 2, 'either')):
            result = subprocess.run([cases.COMMAND, *words.split()], capture_output=True, text=True)
            self.assertEqual(result.returncode, status, words)
            self.assertIn(text, result.stderr if status else result.stdout)

    def test_progress_is_redrawn_only_on_a_terminal(self):
        log = subprocess.run(self.command(cavity(), ranks=2), capture_output=True).stdout
        self.assertRegex(log, rb'\nstep 1 .* left\n(.*\n)*step 10 ')
        self.assertNotRegex(log, b'[\r\033]')
        ours, theirs = pty.openpty()
        subprocess.run(self.command(cavity(), '--overwrite'), stdout=theirs, check=True)
        self.assertRegex(os.read(ours, 10000), b'\rstep 1 .* left\033')
        os.close(ours)
        os.close(theirs)


if __name__ == '__main__':
    cases.main()
