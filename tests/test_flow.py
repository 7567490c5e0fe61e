"""What the flow solver promises, against exact solutions and properties."""
import math

import cases


def box(*cells, size=1, **settings):
    return {'box': {'max': [size] + [1] * (len(cells) - 1), 'cells': list(cells), **settings}}


def duct(**sections):
    return {'mesh': box(24, 8, size=3, simplices=True), 'fluid': {'viscosity': 0.05},
            'boundaries': {'xmin': {'type': 'inlet', 'velocity': [1, 0]}, 'xmax': 'outlet', '*': 'wall'},
            'time': 'steady', **sections}


class Flow(cases.CaseTest):
    def energies(self):
        return [float(row['kinetic_energy']) for row in self.history()]

    def test_a_stratified_fluid_stays_at_rest(self):
        for name, mesh in ('stretched', box(6, 12, stretch=[0, 1.5])), ('tetrahedra', box(4, 4, 3, simplices=True)):
            case = {'mesh': mesh, 'fluid': {'viscosity': 1e-3, 'density': 1000}, 'gravity': [0, -9.81, 0],
                    'scalars': {'T': {'diffusivity': 1e-3, 'expansion': 0.5}},
                    'boundaries': {'*': {'type': 'wall', 'T': 'y'}}, 'initial': {'T': 'y'},
                    'time': {'step': 0.1, 'steps': 20}, 'output': {'probes': [[0.4, 0, 0], [0.4, 1, 0]]}}
            summary = self.solve(case, ranks=2, out=name)
            self.assertLess(math.sqrt(summary['kinetic_energy']), 1e-11)
            low, high = (probe['pressure'] for probe in summary['probes'])
            self.assertAlmostEqual((high - low) / (1000 * 9.81 * 0.5 / 2), 1, delta=0.02)

    def test_mass_and_scalars_are_conserved(self):
        case = duct(scalars={'T': {'diffusivity': 0.01}}, source={'T': 0.25},
                    output={'flow_rates': ['xmin', 'xmax'], 'fluxes': ['xmin', 'xmax', 'ymin', 'ymax']})
        case['boundaries'].update(xmin={'type': 'inlet', 'velocity': [1, 0], 'T': 300},
                                  ymin={'type': 'wall', 'T': {'flux': 0.5}}, ymax={'type': 'wall', 'T': 299})
        summary = self.solve(case, ranks=3)
        self.assertAlmostEqual(summary['flow_rates']['xmin'], -1, delta=1e-12)
        self.assertAlmostEqual(summary['flow_rates']['xmax'], 1, delta=1e-6)
        fluxes = {name: scalars['T'] for name, scalars in summary['fluxes'].items()}
        self.assertAlmostEqual(fluxes['ymin']['diffusion'], 1.5, delta=1e-12)
        self.assertAlmostEqual(sum(f['diffusion'] + f['convection'] for f in fluxes.values()), -0.75, delta=5e-4)

    def test_every_step_conserves_mass(self):
        self.solve(duct(time={'step': 0.05, 'steps': 20}, output={'flow_rates': ['xmax']}))
        for row in self.history():
            self.assertAlmostEqual(float(row['flow_rate:xmax']), 1, delta=2e-5)

    def test_conduction_with_flux_and_exchange(self):
        case = {'mesh': box(7, 5, simplices=True), 'fluid': {'viscosity': 1}, 'scalars': {'T': {'diffusivity': 2}},
                'boundaries': {'xmin': {'type': 'wall', 'T': {'flux': 6}}, '*': 'wall',
                               'xmax': {'type': 'wall', 'T': {'exchange': 4, 'ambient': 10}}},
                'time': 'steady', 'output': {'probes': [[0, 0], [0.31, 0.77], [1, 0.5]]}}
        for probe in self.solve(case)['probes']:
            self.assertAlmostEqual(probe['T'], 10 + 6 / 4 + 3 * (1 - probe['point'][0]), delta=1e-4)

    def test_a_sharp_front_stays_within_its_bounds(self):
        case = {'mesh': box(40, 2, periodic=['x', 'y']), 'fluid': {'viscosity': 1e-6},
                'scalars': {'c': {'diffusivity': 0}}, 'initial': {'velocity': [1, 0], 'c': 'abs(x - 0.5) < 0.25'},
                'time': {'step': 0.005, 'end': 1}, 'output': {'probes': [[(i + 0.5) / 40, 0.25] for i in range(40)]}}
        values = [probe['c'] for probe in self.solve(case)['probes']]
        self.assertAlmostEqual(sum(values), 20, delta=1e-4)
        self.assertAlmostEqual(min(values), 0, delta=2e-3)
        self.assertAlmostEqual(max(values), 1, delta=2e-3)

    def test_a_steady_front_on_tetrahedra_settles_within_its_bounds(self):
        centres = [[(5 + 3 / 4) / 8, (j + 1 / 2) / 8, (3 + 1 / 4) / 8] for j in range(8)]
        case = duct(mesh=box(8, 8, 8, simplices=True), scalars={'c': {'diffusivity': 1e-6}}, output={'probes': centres},
                    solver={'max_iterations': 600})
        case['boundaries']['xmin'].update(velocity=[1, 0.3, 0], c='y > 0.5')
        values = [probe['c'] for probe in self.solve(case)['probes']]
        self.assertAlmostEqual(min(values), 0, delta=1e-3)
        self.assertAlmostEqual(max(values), 1, delta=1e-3)

    def test_the_steady_answer_depends_on_neither_relaxation_nor_the_step(self):
        output = {'probes': [[0.3, 0.9], [0.5, 0.5], [0.9, 0.8]]}
        tight = {'tolerance_factor': 0.01, 'convection': 'centred'}
        first = self.solve(cases.cavity(time='steady', output=output, solver={**tight, 'relaxation': 0.6}))
        for name, time, more in (('bold', 'steady', {'relaxation': 0.97}), ('marched', {'step': 0.1, 'end': 50}, {})):
            other = self.solve(cases.cavity(time=time, output=output, solver={**tight, **more}), out=name)
            self.assert_probes_agree(first, other, 1e-6)

    def test_a_checkerboard_dies_at_tiny_steps(self):
        output = {'probes': [[(i + 0.5) / 12, 0.45] for i in range(12)]}
        case = cases.cavity(time={'step': 1e-6, 'steps': 30}, output=output)
        smooth, rough = self.solve(case), self.solve({**case, 'initial': {'pressure': 'sin(12*pi*x)'}}, out='rough')
        for a, b in zip(smooth['probes'], rough['probes']):
            self.assertAlmostEqual(a['pressure'], b['pressure'], delta=1e-3)

    def test_a_periodic_channel_holds_its_flow_rate(self):
        for name, time in ('steady', 'steady'), ('marched', {'cfl': 1, 'end': 8}):
            case = {'mesh': box(2, 32, periodic=['x']), 'fluid': {'viscosity': 0.1, 'density': 2},
                    'boundaries': {'*': 'wall'}, 'source': {'bulk_velocity': [2, 0]}, 'time': time,
                    'output': {'probes': [[0.3, 0.5]], 'forces': ['ymin']}}
            summary = self.solve(case, out=name)
            self.assertAlmostEqual(summary['probes'][0]['velocity'][0], 3, delta=0.01)
            self.assertAlmostEqual(summary['driving'], 12 * 0.1 * 2, delta=0.01)
            self.assertAlmostEqual(summary['forces']['ymin'][0], summary['driving'], delta=1e-4)

    def test_half_a_channel_by_symmetry_between_two_pressures(self):
        case = {'mesh': box(6, 24, stretch=[0, 2]), 'fluid': {'viscosity': 50},
                'boundaries': {'xmin': {'type': 'outlet', 'pressure': 1}, 'xmax': 'outlet', 'ymax': 'symmetry',
                               'ymin': 'wall'},
                'time': 'steady', 'output': {'probes': [[0.5, 1]]}}
        summary = self.solve(case)
        self.assertAlmostEqual(summary['probes'][0]['velocity'][0], 0.01, delta=1e-4)
        self.assertLess(summary['steps'], 600)

    def test_an_outlet_pressure_that_changes_drives_the_flow_in_step(self):
        case = {'mesh': box(8, 2), 'fluid': {'viscosity': 1e-3},
                'boundaries': {'xmin': {'type': 'outlet', 'pressure': '1e-4*sin(t)'}, 'xmax': 'outlet',
                               '*': 'symmetry'},
                'time': {'step': 0.05, 'end': 2}, 'output': {'probes': [[0.5, 0.5]]}}
        probe = self.solve(case)['probes'][0]
        self.assertAlmostEqual(probe['velocity'][0] * 1e4, 1 - math.cos(2), delta=5e-3)
        self.assertAlmostEqual(probe['pressure'] * 1e4, math.sin(2) / 2, delta=5e-3)

    def test_vortices_leave_through_an_outlet_with_backflow(self):
        case = duct(mesh=box(24, 24), fluid={'viscosity': 1e-4}, time={'cfl': 1, 'end': 15},
                    output={'probes': [[1, k / 10] for k in range(1, 10)]})
        case['boundaries']['xmin']['velocity'] = ['exp(-100*(y - 0.3)^2)', 0]
        summary = self.solve(case)
        self.assertLess(min(probe['velocity'][0] for probe in summary['probes']), -0.01)
        self.assertLess(max(self.energies()), 0.25)

    def test_an_unresolved_flow_on_tetrahedra_gains_no_energy(self):
        case = {'mesh': box(6, 6, 6, simplices=True, stretch=[2, 0, 1]), 'fluid': {'viscosity': 1e-7},
                'boundaries': {'*': 'wall'}, 'time': {'step': 0.02, 'steps': 100},
                'initial': {'velocity': ['sin(pi*x)*cos(pi*y) + sin(999*x*y + 77*z)/5', '-cos(pi*x)*sin(pi*y)', 0]}}
        self.solve(case)
        self.assertEqual(self.energies(), sorted(self.energies(), reverse=True))

    def test_a_wedge_carries_pipe_flow_and_turns_with_its_wall(self):
        radius, mesh = 0.0949, self.shared('meshes/openfoam/opensn_wedge')
        case = {'mesh': {'file': str(mesh)}, 'fluid': {'viscosity': 0.1}, 'time': 'steady',
                'boundaries': {'inlet': {'type': 'inlet', 'velocity': ['-y', 'x', f'1 - (x/{radius})^2']},
                               'outlet': 'outlet', 'tankWall': {'type': 'wall', 'velocity': ['-y', 'x', 0]}},
                'output': {'probes': [[0.05, 0, 0.5], [0.05, 0, 0.7]]}}
        first, second = self.solve(case, ranks=2)['probes']
        self.assertAlmostEqual(second['velocity'][2], 1 - (0.05 / radius) ** 2, delta=0.01)
        self.assertAlmostEqual(second['velocity'][1], 0.05, delta=5e-4)
        self.assertAlmostEqual((first['pressure'] - second['pressure']) / 0.2 * radius ** 2 / 0.4, 1, delta=0.02)

    def test_a_sphere_in_snappy_polyhedra(self):
        """simpleFoam v1912 gives a drag of 1.27 on this mesh."""
        case = {'mesh': {'file': str(self.shared('meshes/openfoam/snappy_sphere'))}, 'fluid': {'viscosity': 0.05},
                'boundaries': {'inlet': {'type': 'inlet', 'velocity': [1, 0, 0]}, 'outlet': 'outlet', 'sphere': 'wall'},
                'time': 'steady', 'output': {'forces': ['sphere']}}
        self.assertAlmostEqual(self.solve(case)['forces']['sphere'][0] / 1.27, 1, delta=0.05)

    def test_steps_follow_the_cfl_number(self):
        self.solve(cases.cavity(time={'cfl': 0.7, 'steps': 80}))
        numbers = [float(row['cfl']) for row in self.history()]
        self.assertLess(max(numbers), 0.7 * 1.2)
        self.assertAlmostEqual(numbers[-1], 0.7, delta=0.01)

    def test_other_units_take_the_same_iterations(self):
        def scaled(length, speed):
            case = duct(fluid={'viscosity': 0.05 * length * speed})
            case['mesh']['box']['max'] = [3 * length, length]
            case['boundaries']['xmin']['velocity'] = [speed, 0]
            return self.solve(case, out=str(length))['steps']
        self.assertEqual(scaled(1, 1), scaled(2 ** -20, 2 ** 12))


if __name__ == '__main__':
    cases.main()
