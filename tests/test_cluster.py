"""The transports between ranks, and what a run reports of its traffic and its time."""
import os
import subprocess
import time
import unittest.mock

import cases


def cavity(steps=7):
    return cases.cavity(mesh={'box': {'max': [1, 1], 'cells': [24, 20]}}, time={'step': 0.02, 'steps': steps},
                        solver={'tolerance_factor': 0.01}, output={'probes': [[0.3, 0.9], [0.8, 0.6]]})


def asking_for(transport):
    return unittest.mock.patch.dict(os.environ, CELLSTRIDE_TRANSPORT=transport)


class Reports(cases.CaseTest):
    def test_the_phases_add_up(self):
        case = {**cavity(), 'scalars': {'T': {'diffusivity': 0.1}}, 'initial': {'T': 1}}
        start = time.monotonic()
        result = self.attempt(case)
        elapsed, summary = time.monotonic() - start, self.summary()
        phases = summary['phase_seconds']
        rows = [line.split() for line in result.stdout.splitlines() if line.endswith('%')]
        self.assertEqual([row[0] for row in rows], list(phases))
        self.assertAlmostEqual(sum(float(row[2][:-1]) for row in rows), 100, delta=1)
        self.assertGreater(min(phases.values()), 0)
        self.assertTrue(phases['mesh'] + phases['setup'] < summary['setup_seconds'] < sum(phases.values()) < elapsed)
        self.assertEqual((summary['transport'], set(summary['traffic_per_step'].values())), ('none', {0}))

    def test_two_ranks_send_one_message_an_exchange(self):
        result = self.attempt(cavity(), ranks=2)
        summary = self.summary()
        self.assertIn(f', transport {summary["transport"]}\n', result.stdout)
        self.assertEqual(summary['transport'] == 'mpi', cases.DEVICE == 'cpu')
        traffic = summary['traffic_per_step']
        iterations = sum(int(row['pressure_iterations']) for row in self.history()[5:]) / 2
        self.assertTrue(iterations < traffic['messages'] <= traffic['exchanges'], traffic)
        self.assertGreater(traffic['bytes'], iterations * 20 * 4)
        self.assertGreater(traffic['reductions'], 2 * iterations)


class Transports(cases.CaseTest):
    def check(self, transport, result):
        """A transport that this machine lacks is refused by name; any other gives the answer of one rank."""
        if f'CELLSTRIDE_TRANSPORT: {transport} cannot be used' in result.stderr and transport != 'staged':
            self.assertEqual(result.returncode, 2)
            self.skipTest(result.stderr.splitlines()[0])
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.summary()['transport'], transport)
        self.assert_probes_agree(self.summary(), self.solve(cavity(2), out='one'), 1e-7)

    def test_staged(self):
        with asking_for('staged'):
            self.check('staged', self.attempt(cavity(2), ranks=3))

    def test_cuda_aware_mpi(self):
        with asking_for('cuda-mpi'):
            self.check('cuda-mpi', self.attempt(cavity(2), ranks=3))

    def test_nccl(self):
        """Each rank poses as a machine of its own, so that they may share a GPU."""
        command = self.command(cavity(2), ranks=3)
        command[3:3] = ['sh', '-c', 'NCCL_HOSTID=$$ NCCL_SOCKET_IFNAME=lo exec "$@"', 'sh']
        with asking_for('nccl'):
            self.check('nccl', subprocess.run(command, capture_output=True, text=True, timeout=500))

    def test_an_unknown_name_is_refused(self):
        with asking_for('ncl'):
            self.assert_fails(2, 'CELLSTRIDE_TRANSPORT: "ncl" is not auto, nccl', cavity(), ranks=2)


if cases.DEVICE == 'cpu':
    del Transports

if __name__ == '__main__':
    cases.main()
