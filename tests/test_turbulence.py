"""The turbulence models' machinery. The validation studies hold them against experiments."""
import math
import pathlib
import shutil

import cases


def duct(**sections):
    return {'mesh': {'box': {'max': [4, 1], 'cells': [20, 10], 'simplices': True}}, 'fluid': {'viscosity': 1e-5},
            'turbulence': {'model': 'k-omega-sst'},
            'boundaries': {'xmin': {'type': 'inlet', 'velocity': [1, 0]}, 'xmax': 'outlet', '*': 'wall'},
            'time': 'steady', 'output': {'probes': [[0.3, 0.4], [2.1, 0.03], [3.5, 0.5]]}, **sections}


def eddies(steps, **turbulence):
    return {'mesh': {'box': {'max': [1, 1, 1], 'cells': [8, 8, 8], 'periodic': ['x', 'z']}},
            'fluid': {'viscosity': 1e-4}, 'turbulence': {'model': 'wale', **turbulence}, 'boundaries': {'*': 'wall'},
            'initial': {'velocity': ['1 + sin(2*pi*z)', 'sin(2*pi*x)*y*(1 - y)', 'cos(2*pi*x)']},
            'time': {'step': 0.03, 'steps': steps},
            'output': {'probes': [[3.5 / 8, 4.5 / 8, 2.5 / 8]], 'probe_history': True}}


class Turbulence(cases.CaseTest):
    def test_turbulence_decays_from_an_inlet_as_the_model_says(self):
        case = duct(mesh={'box': {'max': [4, 1], 'cells': [400, 1]}}, output={'probes': [[0, 0.5], [3, 0.5]]})
        case['boundaries'].update({'*': 'symmetry'}, xmin={'type': 'inlet', 'velocity': [2, 0], 'intensity': 0.02,
                                                           'length_scale': 0.01})
        inlet, later = self.solve(case)['probes']
        k = 1.5 * (0.02 * 2) ** 2
        omega = math.sqrt(k) / 0.09 ** 0.25 / 0.01
        age = 1 + 0.0828 * omega * 3 / 2
        for found, exact in ((inlet['k'], k), (inlet['omega'], omega), (later['omega'], omega / age),
                             (later['k'], k * age ** (-0.09 / 0.0828))):
            self.assertAlmostEqual(found / exact, 1, delta=0.01)

    def test_ranks_agree_and_fields_stay_positive(self):
        for name, time in ('steady', 'steady'), ('marched', {'step': 0.5, 'steps': 20}):
            case = duct(time=time, solver={'tolerance_factor': 1 if time == 'steady' else 0.01})
            one, two = self.solve(case, out=name), self.solve(case, ranks=2, out=name + '2')
            self.assert_probes_agree(one, two, 1e-4)
            for probe in one['probes']:
                self.assertGreater(min(probe['k'], probe['omega'], probe['eddy_viscosity']), 0)

    def test_wall_distance_crosses_ranks_and_a_periodic_boundary(self):
        """Periodic in x, with a wall only on the first quarter of the floor: the far end is near its image."""
        n, lines = 16, ['$MeshFormat', '2.2 0 8', '$EndMeshFormat', '$PhysicalNames', '3', '1 1 "wall"', '1 2 "left"',
                        '1 3 "right"', '$EndPhysicalNames']
        nodes = [f'{j * (n + 1) + i + 1} {i / n} {j / n} 0' for j in range(n + 1) for i in range(n + 1)]
        edges = ([(1, i + 1, i + 2) for i in range(n // 4)] +
                 [(2 + side, j * (n + 1) + side * n + 1, (j + 1) * (n + 1) + side * n + 1)
                  for j in range(n) for side in (0, 1)])
        corners = [j * (n + 1) + i + 1 for j in range(n) for i in range(n)]
        elements = ([f'1 2 {tag} {tag} {a} {b}' for tag, a, b in edges] +
                    [f'3 2 4 4 {c} {c + 1} {c + n + 2} {c + n + 1}' for c in corners])
        lines += ['$Nodes', str(len(nodes)), *nodes, '$EndNodes', '$Elements', str(len(elements)),
                  *(f'{k} {element}' for k, element in enumerate(elements, 1)), '$EndElements', '']
        (self.folder / 'floor.msh').write_text('\n'.join(lines))
        points = [[(i + 0.5) / n, (j + 0.5) / n] for i in range(n) for j in range(n)]
        case = duct(mesh={'file': 'floor.msh', 'periodic': [['left', 'right']]}, output={'probes': points},
                    boundaries={'wall': 'wall', '*': 'symmetry'}, time={'step': 1, 'steps': 1})
        feet = [(i + 0.5) / n + shift for i in range(n // 4) for shift in (0, 1)]
        for probe in self.solve(case, ranks=3)['probes']:
            x, y, _ = probe['point']
            self.assertAlmostEqual(probe['wall_distance'], min(math.hypot(x - foot, y) for foot in feet), delta=1e-12)

    def test_eddies_carry_a_scalar_and_a_wall_keeps_its_flux(self):
        case = duct(scalars={'T': {'diffusivity': 1e-5}},
                    output={'fluxes': ['xmin', 'xmax', 'ymin'], 'forces': ['ymin'], 'probes': [[3.9, 0.2]]})
        case['boundaries'].update(xmin={'type': 'inlet', 'velocity': [1, 0], 'T': 0, 'length_scale': 0.07},
                                  ymin={'type': 'wall', 'T': {'flux': 0.25}})
        summary = self.solve(case)
        fluxes = {name: scalars['T'] for name, scalars in summary['fluxes'].items()}
        self.assertAlmostEqual(fluxes['ymin']['diffusion'], 1, delta=1e-9)
        self.assertAlmostEqual(sum(f['diffusion'] + f['convection'] for f in fluxes.values()), 0, delta=1e-3)
        self.assertGreater(summary['probes'][0]['T'], 0.5)
        friction = math.sqrt(summary['forces']['ymin'][0] / 4)
        self.assertAlmostEqual(summary['y_plus']['ymin'] / (friction * 0.1 / 3 / 1e-5), 1, delta=0.05)

    def test_running_means_are_those_of_the_history_and_survive_a_restart(self):
        whole = self.solve(eddies(20, average_from=0.29), out='whole')['probes'][0]
        self.assertGreater(whole['eddy_viscosity'], 0)
        rows = self.history('whole')[10:]
        u, w = ([float(row[f'probe1:{name}']) for row in rows] for name in 'uw')
        mean_u, mean_w = sum(u) / len(u), sum(w) / len(w)
        self.assertAlmostEqual(whole['mean_velocity_x'], mean_u, delta=1e-12)
        covariance = sum((a - mean_u) * (b - mean_w) for a, b in zip(u, w)) / len(u)
        self.assertAlmostEqual(whole['reynolds_stress_xz'], covariance, delta=1e-12)
        self.solve(eddies(14, average_from=0.29))
        self.assertEqual(self.solve(eddies(20, average_from=0.29), '--restart')['probes'][0], whole)

    def test_wale_leaves_pure_shear_alone(self):
        case = {**eddies(2), 'initial': {'velocity': ['y', 0, 0]}}
        self.assertLess(self.solve(case)['probes'][0]['eddy_viscosity'], 1e-12)

    def test_sst_restarts_to_the_same_bits(self):
        whole = self.solve(duct(time={'step': 0.2, 'steps': 10}), out='whole')
        self.solve(duct(time={'step': 0.2, 'steps': 4}))
        self.assertEqual(self.solve(duct(time={'step': 0.2, 'steps': 10}), '--restart')['probes'], whole['probes'])

    def test_a_checkpoint_from_before_the_models_opens(self):
        data = pathlib.Path(__file__).parent / 'data'
        case = (data / 'format_1.yaml').read_text().replace('steps: 5', 'steps: 8')
        self.results.mkdir()
        shutil.copy(data / 'format_1.bin', self.results / 'checkpoint.bin')
        resumed, whole = self.solve(case, '--restart'), self.solve(case, out='whole')
        self.assertEqual([row['step'] for row in self.history()], ['6', '7', '8'])
        self.assertAlmostEqual(resumed['kinetic_energy'] / whole['kinetic_energy'], 1, delta=1e-3)

    def test_settings_of_another_model_are_refused(self):
        self.assert_fails(2, 'is for the turbulence model wale', duct(turbulence={'average_from': 1}))
        self.assert_fails(2, 'write 0.05 for 5%', duct(turbulence={'model': 'k-omega-sst', 'intensity': 5}))
        self.assert_fails(2, 'needs a 3-D mesh', duct(turbulence={'model': 'wale'}, time={'step': 1, 'steps': 1}))
        self.assert_fails(2, 'needs time steps', {**eddies(1), 'time': 'steady'})


if __name__ == '__main__':
    cases.main()
