"""cellstride-bench and cellstride devices, as their users call them. No speed is judged."""
import json
import struct
import subprocess

import cases


def call(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def bench(*words):
    return call(cases.COMMAND.with_name('cellstride-bench'), '--device', cases.DEVICE, *words)


class BenchTest(cases.CaseTest):
    def test_array_benchmarks_are_right_and_reported(self):
        path, pattern = self.folder / 'figures.json', 'stride=3/n=100$'
        done = bench(pattern, '--json', path)
        self.assertEqual(done.returncode, 0, done.stderr)
        figures = json.loads(path.read_text())['benchmarks']
        self.assertEqual([figure['name'] for figure in figures], bench(pattern, '--list').stdout.split())
        self.assertIn('statistics/stride=3/n=100 ', done.stdout)
        self.assertTrue(all(figure['right'] and figure['seconds'] > 0 for figure in figures))
        self.assertTrue(figures[0]['peer_seconds'])

    def test_two_files_name_their_machines_and_compare(self):
        before, after = self.folder / 'before.json', self.folder / 'after.json'
        self.assertEqual(bench('lookup', '--json', before).returncode, 0)
        figures = json.loads(before.read_text())
        machine = figures['machine']
        keys = ['cpu', 'mpi', 'compiler', 'cellstride'] + (['gpu', 'driver', 'cuda'] if cases.DEVICE == 'gpu' else [])
        self.assertTrue(all(machine[key] not in ('', 'unknown') for key in keys), machine)
        self.assertEqual(bench('--version').stdout, f'cellstride-bench {machine["cellstride"]}\n')
        self.assertIn('compare BEFORE AFTER', bench('compare', '--help').stdout)

        first, second, _ = figures['benchmarks']
        first['seconds'] /= 8
        second['seconds'] *= 2
        after.write_text(json.dumps({'machine': {**machine, 'cpu': 'Z80'}, 'benchmarks': [second, first]}))
        lines = bench('compare', before, after).stdout.splitlines()
        self.assertEqual(lines[0], f'cpu: {machine["cpu"]}, then Z80')
        self.assertEqual([line.split()[::3] for line in lines[2:4]],
                         [[first['name'], '8.00'], [second['name'], '0.50']])
        self.assertEqual(lines[4:], ['geometric mean of 2 speed-ups: 2.00; times in one file only: 1'])

        for text, cause in [('{"machine": {}}', 'no benchmark in common'), ('{"machine": {', 'not a whole file')]:
            after.write_text(text)
            done = bench('compare', before, after)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)
        self.assertIn('cannot read absent', bench('compare', before, 'absent').stderr)
        self.assertIn('two files', bench('compare', before).stderr)

    def test_bad_requests_are_refused_and_keep_earlier_figures(self):
        path = self.folder / 'figures.json'
        path.write_text('earlier')
        for words, cause in [(['nothing'], 'no benchmark'), (['--fast'], 'no option --fast'), (['a', 'b'], 'too many'),
                             (['--device', 'tpu'], 'not auto, cpu or gpu'), (['--device'], 'needs a value')]:
            done = bench('--json', path, *words)
            self.assertEqual((done.returncode, path.read_text()), (2, 'earlier'))
            self.assertIn(cause, done.stderr)
        self.assertEqual(bench('--json', self.folder / 'no' / 'file').returncode, 1)

    def write_chain(self, n):
        """Writes the system -x'' = 1 with zero at both ends, and returns its path and its solution."""
        rows = [[(j, 2.0 if j == i else -1.0) for j in (i - 1, i, i + 1) if 0 <= j < n] for i in range(n)]
        columns, values = zip(*(entry for row in rows for entry in row))
        starts = [0, *range(2, len(values), 3), len(values)]
        path = self.folder / 'system'
        path.write_bytes(struct.pack(f'<2q{n + 1}i{len(values)}i{len(values)}d{n}d', n, len(values), *starts, *columns,
                                     *values, *[1.0] * n))
        return path, [(i + 1) * (n - i) / 2 for i in range(n)]

    def test_a_system_file_is_solved_on_several_ranks(self):
        system, exact = self.write_chain(500)
        solution, figures = self.folder / 'solution', self.folder / 'figures.json'
        done = call('mpirun', '-n', '2', cases.COMMAND.with_name('cellstride-bench'), 'solve', '--device', cases.DEVICE,
                    '--system', system, '--solution', solution, '--json', figures)
        self.assertEqual(done.returncode, 0, done.stderr)
        for found, expected in zip(struct.unpack('<500d', solution.read_bytes()), exact):
            self.assertAlmostEqual(found / expected, 1, 7)
        report = json.loads(figures.read_text())
        self.assertLessEqual(report['residual'], 1e-8)
        self.assertTrue(report['setup_seconds'] > 0 and report['solve_seconds'] > 0 and report['iterations'] > 0)

    def test_a_box_is_solved_and_bad_systems_are_refused(self):
        self.assertEqual(call(cases.COMMAND.with_name('cellstride-bench'), 'solve', '--box', 'tets:5').returncode, 0)
        system, _ = self.write_chain(5)
        system.write_bytes(system.read_bytes()[:-1])
        for words, cause in [(['--system', system], 'its size'), (['--system', 'absent'], 'absent: '),
                             (['--box', 'tets'], 'tets:N')]:
            done = call(cases.COMMAND.with_name('cellstride-bench'), 'solve', *words)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)

    def test_ranks_reduce_beside_mpi(self):
        done = call('mpirun', '-n', '2', cases.COMMAND.with_name('cellstride-bench'), 'ranks', '--device', 'cpu')
        self.assertEqual((done.returncode, done.stdout.count('MPI_Allreduce')), (0, 10), done.stderr)

    def test_devices_says_where_each_rank_runs(self):
        done = call('mpirun', '-n', '2', cases.COMMAND, 'devices')
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r'host: .*\n(  .*\n)*  bandwidth +\d+ GB/s')
        self.assertRegex(done.stdout, r'rank 0: .*\nrank 1: ' + ('GPU' if cases.DEVICE == 'gpu' else ''))


if __name__ == '__main__':
    cases.main()
