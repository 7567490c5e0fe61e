"""cellstride-bench and cellstride devices, as their users call them. No speed is judged."""
import json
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

    def test_bad_requests_are_refused_and_keep_earlier_figures(self):
        path = self.folder / 'figures.json'
        path.write_text('earlier')
        for words, cause in [(['nothing'], 'no benchmark'), (['--fast'], 'no option --fast'), (['a', 'b'], 'too many'),
                             (['--device', 'tpu'], 'not auto, cpu or gpu'), (['--device'], 'needs a value')]:
            done = bench('--json', path, *words)
            self.assertEqual((done.returncode, path.read_text()), (2, 'earlier'))
            self.assertIn(cause, done.stderr)
        self.assertEqual(bench('--json', self.folder / 'no' / 'file').returncode, 1)

    def test_devices_says_where_each_rank_runs(self):
        done = call('mpirun', '-n', '2', cases.COMMAND, 'devices')
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r'host: .*\n(  .*\n)*  bandwidth +\d+ GB/s')
        self.assertRegex(done.stdout, r'rank 0: .*\nrank 1: ' + ('GPU' if cases.DEVICE == 'gpu' else ''))


if __name__ == '__main__':
    cases.main()
