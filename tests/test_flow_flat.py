"""Flat triangles and tetrahedra, and slivers. Whatever drives these flows has a speed of about 1."""
import itertools
import math
import random

import cases

INLET = {'type': 'inlet', 'velocity': [1, 0, 0]}
DUCT = {'xmin': INLET, 'xmax': 'outlet', '*': 'wall'}
LID = {'ymax': {'type': 'wall', 'velocity': [1, 0, 0]}, '*': 'wall'}


def box(size, cells, stretch=0):
    return {'box': {'max': size, 'cells': cells, 'stretch': [0, stretch, 0][:len(cells)], 'simplices': True}}


def cut_grid(cells):
    """The simplices of a grid, and its boundary faces by name, as tuples of nodes' indices."""
    axes = range(len(cells))
    simplices = [tuple(tuple(corner[axis] + (axis in order[:k]) for axis in axes) for k in range(len(cells) + 1))
                 for corner in itertools.product(*map(range, cells)) for order in itertools.permutations(axes)]
    faces = [face for simplex in simplices for face in itertools.combinations(simplex, len(cells))]
    return simplices, {'xyz'[axis] + side: [face for face in faces if all(node[axis] == end for node in face)]
                       for axis in axes for side, end in (('min', 0), ('max', cells[axis]))}


class FlatCells(cases.CaseTest):
    def mesh(self, cells, place):
        """Writes a cut grid whose nodes are where place puts them."""
        simplices, boundaries = cut_grid(cells)
        nodes = {node: k for k, node in enumerate(itertools.product(*(range(n + 1) for n in cells)), 1)}
        kinds = {2: 1, 3: 2, 4: 4}
        elements = [f'{kinds[len(element)]} 2 {tag} {tag} ' + ' '.join(str(nodes[node]) for node in element)
                    for tag, group in enumerate([*boundaries.values(), simplices], 1) for element in group]
        sections = {'PhysicalNames': [f'{len(cells) - 1} {tag} "{name}"' for tag, name in enumerate(boundaries, 1)],
                    'Nodes': ['{} {} {} {}'.format(k, *place(*node)) for node, k in nodes.items()],
                    'Elements': [f'{k} {element}' for k, element in enumerate(elements, 1)]}
        lines = [line for name, rows in sections.items() for line in (f'${name}', str(len(rows)), *rows, f'$End{name}')]
        (self.folder / 'mesh.msh').write_text('\n'.join(['$MeshFormat', '2.2 0 8', '$EndMeshFormat', *lines, '']))
        return {'file': 'mesh.msh'}

    def flat_triangles(self, height):
        """In a duct of length 2, with no line of faces across it."""
        chance = random.Random(1)
        return self.mesh([20, 10],
                         lambda i, j: (0.1 * (i + (0 < i < 20) * chance.uniform(-0.4, 0.4)), height * j / 10, 0))

    def slivers(self):
        """A box of 2 by 1 by 1, in which some nodes have nearly fallen onto the floor or the ceiling."""
        def place(i, j, k):
            fallen = i % 3 == 1 and k % 2 == 1 and j in (1, 4)
            return i / 5, (0.002 if j == 1 else 0.998) if fallen else j / 5, k / 5
        return self.mesh([10, 5, 5], place)

    def flow(self, mesh, viscosity, boundaries, time, out='results', ranks=1, **sections):
        output = {'fields': False, 'report': False, **sections.pop('output', {})}
        return self.solve({'mesh': mesh, 'fluid': {'viscosity': viscosity}, 'boundaries': boundaries, 'time': time,
                           'output': output, **sections}, '--overwrite', out=out, ranks=ranks)

    def assert_calm(self, *arguments, **sections):
        self.flow(*arguments, **sections)
        self.assertLess(max(float(row['kinetic_energy']) for row in self.history()), 0.7)
        self.assertLess(max(map(abs, self.checkpointed('field velocity'))), 2.5)

    def assert_swings(self, ends, peak):
        self.flow(self.flat_triangles(0.08), 1e-5, {**ends, '*': 'symmetry'}, {'step': 0.01, 'steps': 100})
        for row in self.history():
            speed = math.sqrt(2 * float(row['kinetic_energy']))
            self.assertAlmostEqual(speed / peak, math.sin(3 * float(row['time'])), delta=0.005)

    def test_a_stream_leaves_through_layers_of_tetrahedra(self):
        ends = {'xmin': {'type': 'inlet', 'velocity': [1, 0.2, 0]}, 'xmax': 'outlet', 'ymax': 'outlet',
                'zmin': 'symmetry', 'zmax': 'symmetry', '*': 'wall'}
        self.assert_calm(box([2, 1, 0.2], [6, 7, 7], 1.5), 1e-4, ends, {'cfl': 0.5, 'steps': 300})

    def test_diffusion_through_needles_is_stable(self):
        self.assert_calm(box([8, 1, 0.2], [6, 6, 4]), 10, LID, {'cfl': 1, 'steps': 300})

    def test_a_creeping_flow_starts_in_long_steps(self):
        self.assert_calm(self.flat_triangles(0.15), 10, DUCT, {'step': 1, 'steps': 40})

    def test_an_eddy_viscosity_does_not_feed_on_flat_cells(self):
        self.assert_calm(self.flat_triangles(0.025), 2.5e-6, DUCT, {'cfl': 0.5, 'steps': 100},
                         turbulence={'model': 'k-omega-sst'})

    def test_slivers_do_not_drive_their_neighbours(self):
        for viscosity in 1e-5, 1e-2, 10:
            with self.subTest(viscosity):
                self.assert_calm(self.slivers(), viscosity, DUCT, {'cfl': 2, 'steps': 120})

    def test_a_stream_follows_its_inlet_without_lag(self):
        self.assert_swings({'xmin': {'type': 'inlet', 'velocity': ['sin(3*t)', 0]}, 'xmax': 'outlet'}, 1)

    def test_a_stream_follows_its_outlet_without_lag(self):
        self.assert_swings({'xmin': {'type': 'outlet', 'pressure': '0.06*cos(3*t)'}, 'xmax': 'outlet'}, 0.01)

    def test_a_dye_that_flows_back_in_stays_in_bounds(self):
        inlet = {'type': 'inlet', 'velocity': [1, 0.2, 0], 'dye': 'y > 0.5'}
        self.flow(box([30, 1, 0.2], [5, 6, 5]), 1e-5, {**DUCT, 'xmin': inlet, 'ymax': 'outlet'},
                  {'cfl': 3, 'steps': 600}, scalars={'dye': {'diffusivity': 1e-5}})
        self.assertLess(max(abs(dye - 0.5) for dye in self.checkpointed('field dye')), 0.51)

    def test_forces_and_fluxes_balance(self):
        walls = {'ymax': {**LID['ymax'], 'T': 'x*x'}, 'ymin': {'type': 'wall', 'T': 0}, '*': 'wall'}
        summary = self.flow(self.flat_triangles(0.3), 0.03, walls, 'steady', scalars={'T': {'diffusivity': 0.03}},
                            output={'forces': '*', 'fluxes': '*'})
        for totals in ([force[0] for force in summary['forces'].values()],
                       [flux['T']['diffusion'] for flux in summary['fluxes'].values()]):
            self.assertLess(abs(sum(totals)), 1e-4 * max(map(abs, totals)))

    def test_ranks_agree(self):
        mesh, probes = self.flat_triangles(0.1), {'probes': [[0.3, 0.02], [1.7, 0.05]]}
        one, three = (self.flow(mesh, 1e-3, DUCT, {'step': 0.02, 'steps': 4}, str(ranks), ranks, output=probes,
                                solver={'tolerance_factor': 1e-6}) for ranks in (1, 3))
        self.assert_probes_agree(one, three, 1e-6)

    def test_a_restart_gives_the_same_bits(self):
        starting = {'ymax': {'type': 'wall', 'velocity': ['sin(3*t)', 0]}, '*': 'wall'}
        for k, (mesh, boundaries) in enumerate([(self.flat_triangles(0.1), DUCT), (box([1, 1], [8, 8]), starting)]):
            case = {'mesh': mesh, 'fluid': {'viscosity': 1e-3}, 'boundaries': boundaries,
                    'output': {'fields': False, 'forces': '*'}}
            self.solve({**case, 'time': {'step': 0.05, 'steps': 8}}, out=f'whole{k}')
            self.solve({**case, 'time': {'step': 0.05, 'steps': 2}}, out=f'parts{k}')
            self.solve({**case, 'time': {'step': 0.05, 'steps': 8}}, '--restart', out=f'parts{k}')
            self.assertEqual(self.history(f'parts{k}'), self.history(f'whole{k}'))


if __name__ == '__main__':
    cases.main()
