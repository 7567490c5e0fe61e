"""Checkpoints: a run that is stopped, killed or short of disk goes on as if it had not been."""
import os
import pathlib
import random
import re
import resource
import signal
import struct
import subprocess
import time
import zlib

import cases
from cases import cavity


def heated(time, **output):
    """It has every kind of state: an outlet, a scalar, buoyancy, and a boundary that changes in time."""
    return {'mesh': {'box': {'max': [2, 1], 'cells': [12, 8], 'simplices': True}},
            'fluid': {'viscosity': 0.05}, 'gravity': [0, -1],
            'scalars': {'T': {'diffusivity': 0.05, 'expansion': 0.5}},
            'boundaries': {'xmin': {'type': 'inlet', 'velocity': ['1 + sin(5*t)/4', 0], 'T': 0}, 'xmax': 'outlet',
                           'ymin': {'type': 'wall', 'T': 1}, 'ymax': 'symmetry'},
            'time': time,
            'output': {'probes': [[0.7, 0.3], [1.5, 0.8]], 'forces': ['ymin'], **output}}


def until(end, **output):
    return heated({'step': 0.02, 'end': end}, **output)


class Restarts(cases.CaseTest):
    def read(self, name, out='results'):
        return (self.folder / out / name).read_bytes()

    def assert_same_files(self, *names):
        for name in names:
            self.assertTrue(self.read(name) == self.read(name, 'unbroken'), name)

    def series(self):
        return [int(step) for step in re.findall(rb'step_(\d+)', self.read('fields.pvd'))]

    def start(self, case, *options, **where):
        process = subprocess.Popen(self.command(case, *options, **where), stdout=subprocess.PIPE)
        self.addCleanup(process.stdout.close)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        self.assertTrue(any(line.startswith(b'step') for line in process.stdout))
        return process

    def test_a_restart_gives_the_bits_of_an_unbroken_run(self):
        for ranks in 1, 3:
            self.solve(until(0.6, fields={'interval': 0.1}), '--overwrite', ranks=ranks, out='unbroken')
            self.solve(until(0.3, fields={'interval': 0.1}), '--overwrite', ranks=ranks)
            self.solve(until(0.6, fields={'interval': 0.1}), '--restart', ranks=ranks)
            self.assert_same_files('checkpoint.bin', 'history.csv', 'fields.pvd', 'boundaries.pvd',
                                   'fields/step_000030.vtu')
            self.assertEqual(self.series(), list(range(0, 31, 5)))

    def assert_same_bits(self, whole, part):
        self.solve(whole, out='unbroken')
        self.attempt(part)
        self.assertIn('Continuing', self.attempt(whole, '--restart').stdout)
        self.assert_same_files('checkpoint.bin', 'history.csv')

    def test_so_do_cfl_steps(self):
        self.assert_same_bits(heated({'cfl': 1, 'steps': 20}), heated({'cfl': 1, 'steps': 7}))

    def test_so_do_steady_iterations(self):
        self.assert_same_bits(heated('steady'), {**heated('steady'), 'solver': {'max_iterations': 23}})

    def test_a_restart_may_change_the_ranks_and_the_device(self):
        unbroken = self.solve(until(0.4), device='cpu', out='unbroken')
        self.solve(until(0.1), device='cpu', ranks=3)
        for end, ranks, device in (0.2, 1, cases.DEVICE), (0.3, 2, cases.DEVICE), (0.4, 1, 'cpu'):
            summary = self.solve(until(end), '--restart', ranks=ranks, device=device)
        self.assert_probes_agree(summary, unbroken, 1e-5)
        self.assertEqual([int(row['step']) for row in self.history()], list(range(1, 21)))
        self.assertEqual(self.series(), [5, 10, 15, 20])

    def test_a_finished_run_restarts_to_the_same_results(self):
        first = self.solve(until(0.1))
        again = self.solve(until(0.1), '--restart')
        self.assertEqual([again[key] for key in ('steps', 'probes', 'forces')], [5, first['probes'], first['forces']])
        self.assertEqual((len(self.history()), self.series()), (5, [5]))

    def test_the_history_keeps_its_columns_when_the_output_changes(self):
        self.solve(until(0.04))
        self.solve(until(0.08, forces=[], flow_rates=['xmax']), '--restart')
        self.assertEqual([(bool(row['force_x:ymin']), bool(row['flow_rate:xmax'])) for row in self.history()],
                         [(True, False)] * 2 + [(False, True)] * 2)

    def test_a_signal_stops_the_run_cleanly(self):
        for number, ranks in (signal.SIGTERM, 1), (signal.SIGINT, 1), (signal.SIGUSR1, 1), (signal.SIGUSR2, 2):
            process = self.start(until(1e6), '--overwrite', ranks=ranks)
            process.send_signal(number)
            self.assertEqual(process.wait(60), 0)
            stopped = self.summary()
            self.assertEqual((stopped['status'], stopped['converged']), ('stopped', False))
            self.assertIn('>stopped<', self.read('report.html').decode())
            result = self.attempt(heated({'step': 0.02, 'steps': stopped['steps'] + 2}), '--restart')
            self.assertIn(f'Continuing after step {stopped["steps"]}\n', result.stdout)
            self.assertEqual(len(self.history()), stopped['steps'] + 2)

    def test_twenty_kills_each_leave_a_run_that_restarts(self):
        output = {'fields': {'steps': 3}, 'checkpoint': {'steps': 2}}
        chance = random.Random(2)
        for kill in range(20):
            process = self.start(until(1e6, **output), *['--restart'] * (kill > 0))
            time.sleep(chance.uniform(0, 0.02))
            process.kill()
            self.assertEqual(process.wait(), -signal.SIGKILL)
        case = heated({'step': 0.02, 'steps': len(self.history()) + 5}, **output)
        self.solve(case, '--restart')
        self.solve(case, out='unbroken')
        self.assert_same_files('checkpoint.bin', 'history.csv', 'fields.pvd', 'boundaries.pvd',
                               *(f'fields/{path.name}' for path in (self.folder / 'unbroken/fields').iterdir()))

    def test_a_killed_rank_ends_the_job_and_the_run_restarts(self):
        process = self.start(until(1e6, checkpoint={'steps': 1}), ranks=3)
        ranks = [int(rank) for path in pathlib.Path(f'/proc/{process.pid}/task').glob('*/children')
                 for rank in path.read_text().split()]
        self.assertEqual(len(ranks), 3)
        os.kill(ranks[1], signal.SIGKILL)
        self.assertNotEqual(process.wait(30), 0)
        steps = len(self.history()) + 2
        result = self.attempt(heated({'step': 0.02, 'steps': steps}), '--restart')
        self.assertIn('Continuing after', result.stdout, result.stderr)
        self.assertEqual([int(row['step']) for row in self.history()], list(range(1, steps + 1)))

    def test_a_run_killed_before_its_first_checkpoint_starts_over(self):
        process = self.start(until(1e6))
        self.assert_fails(2, 'another run is writing here', until(1e6), '--overwrite')
        process.kill()
        process.wait()
        self.solve(until(0.1), '--restart')
        self.assertEqual([int(row['step']) for row in self.history()], [1, 2, 3, 4, 5])

    def test_a_full_disk_leaves_the_last_good_checkpoint(self):
        case = cavity(mesh={'box': {'max': [1, 1], 'cells': [64, 64]}}, time={'step': 0.01, 'steps': 2})
        self.solve(case)
        good = self.read('checkpoint.bin')
        case['time']['steps'] = 4
        for fields, name in (False, 'checkpoint.bin'), ({'steps': 1}, 'step_000003.vtu'):
            result = subprocess.run(self.command({**case, 'output': {'fields': fields}}, '--restart', device='cpu'),
                                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)),
                                    capture_output=True, text=True)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f'cannot write .*{name}: File too large')
            self.assertEqual((self.read('checkpoint.bin'), self.series()), (good, [2]))
            self.assertFalse([*self.results.glob('*.part'), *self.results.glob('fields/step_000003*')])
        self.assertEqual(self.solve(case, '--restart')['steps'], 4)
        self.assertEqual((len(self.history()), self.series()), (4, [2, 4]))


class Refusals(cases.CaseTest):
    def test_a_checkpoint_that_does_not_fit_is_refused_and_nothing_is_lost(self):
        self.assert_fails(2, 'no checkpoint', cavity(), '--restart')
        first = self.solve(cavity())
        for box in {'cells': [12, 11]}, {'cells': [10, 12]}, {'max': [1, 1.001]}, {'stretch': [0.1, 0]}:
            other = cavity(mesh={'box': {'max': [1, 1], 'cells': [12, 10], **box}})
            self.assert_fails(2, 'another mesh', other, '--restart')
        self.assert_fails(2, 'of a transient run', cavity(time='steady'), '--restart')
        self.assert_fails(2, 'has no "field T"', cavity(scalars={'T': {'diffusivity': 1}}), '--restart')

        path = self.results / 'checkpoint.bin'
        good = path.read_bytes()
        path.write_bytes(good[:8] + struct.pack('<I', 2) + good[12:])
        self.assert_fails(2, 'version 2, newer', cavity(), '--restart')
        for at in 0, 12, 17, 19, 40, 100, 200, len(good) // 2, len(good) - 1:
            path.write_bytes(good[:at] + bytes([good[at] ^ 4]) + good[at + 1:])
            self.assert_fails(2, 'damaged', cavity(), '--restart')
        for size, ranks in (0, 1), (100, 1), (len(good) - 8, 3):
            path.write_bytes(good[:size])
            self.assert_fails(2, 'damaged', cavity(), '--restart', ranks=ranks)
        self.assertEqual((self.summary(), len(self.history())), (first, 10))

    def test_the_format_is_as_documented(self):
        case = cavity(scalars={'T': {'diffusivity': 1}}, initial={'T': 'x + 10*y'}, time={'step': 1, 'steps': 0})
        self.solve(case, ranks=3)
        data = (self.results / 'checkpoint.bin').read_bytes()
        magic, version, checksum, n_parts, _, n_cells, n_faces = struct.unpack_from('<8sIIIIQQ', data)
        self.assertEqual((magic, version, n_cells), (b'CSTRIDE\n', 1, 120))
        self.assertEqual(zlib.crc32(data[:12] + bytes(4) + data[16:80 + 128 * n_parts]), checksum)
        parts = {}
        for name, support, stride, checksum, offset in struct.iter_unpack('<108sIIIQ', data[80:80 + 128 * n_parts]):
            part = parts[name.rstrip(b'\0')] = data[offset:offset + 8 * stride * (n_cells, n_faces, 1)[support]]
            self.assertEqual(zlib.crc32(part), checksum)
        for i, (value,) in enumerate(struct.iter_unpack('<d', parts[b'field T'])):
            self.assertAlmostEqual(value, (i % 12 + 0.5) / 12 + i // 12 + 0.5, delta=1e-12)
        self.assertEqual(self.solve(cavity(), '--restart')['steps'], 10, 'a part that is not needed is passed over')


if __name__ == '__main__':
    cases.main()
