"""Flows on meshes that other people made, and on more ranks than cells."""
import math

import cases


class Meshes(cases.CaseTest):
    def test_uniform_flow_stays_uniform(self):
        meshes = self.shared('meshes')
        for k, row in enumerate(cases.read_csv(meshes / 'expected.csv')):
            with self.subTest(row['path']):
                patches = dict(zip(row['boundary_groups'].split(';'), row['patch_types'].split(';')))
                flat = row['dim'] == '2' or 'empty' in patches.values()
                velocity = [0, 0, 1.5] if 'wedge' in patches.values() else [1.5, -0.7, 0 if flat else 0.4]
                names = ['*', *(name for name, kind in patches.items() if kind.startswith('symmetry'))]
                size = (float(row['volume']) / int(row['cells'])) ** (1 / int(row['dim']))
                self.solve({'mesh': {'file': str(meshes / row['path'])}, 'fluid': {'viscosity': 0.1 * size},
                            'boundaries': {name: {'type': 'inlet', 'velocity': velocity} for name in names},
                            'initial': {'velocity': velocity}, 'time': {'step': 0.2 * size, 'steps': 10},
                            'output': {'fields': False}}, ranks=1 + k % 2, out=str(k))
                found = self.checkpointed('field velocity', out=str(k))
                self.assertEqual(len(found), 3 * int(row['cells']))
                self.assertLess(max(abs(value - velocity[i % 3]) for i, value in enumerate(found)), 1e-12)

    def test_twelve_cells_on_sixteen_ranks(self):
        case = cases.cavity(mesh={'box': {'max': [1, 1], 'cells': [4, 3]}}, solver={'tolerance_factor': 1e-7},
                            time={'step': 0.05, 'steps': 3}, output={'probes': [[0.3, 0.9]], 'forces': ['ymax']})
        one, many = self.solve(case, out='one'), self.solve(case, ranks=16, out='many')
        self.assertGreater(one['kinetic_energy'], 1e-6)
        self.assert_probes_agree(one, many, 1e-10)
        self.assertLess(math.dist(one['forces']['ymax'], many['forces']['ymax']), 1e-10)
        for name in 'field velocity', 'field pressure':
            self.assertLess(math.dist(self.checkpointed(name, 'one'), self.checkpointed(name, 'many')), 1e-10)


if __name__ == '__main__':
    cases.main()
