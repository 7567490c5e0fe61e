"""Coarse, abrupt or flat cells, and violent starts. With default settings each flow must settle, or stay in bounds."""
import cases

SST = {'model': 'k-omega-sst'}
QUIET = {'fields': False, 'checkpoint': False}
LID = {'ymax': {'type': 'wall', 'velocity': [1, 0, 0]}, '*': 'wall'}
OBLIQUE = {'xmin': {'type': 'inlet', 'velocity': [1, 0.2]}, 'xmax': 'outlet', '*': 'wall'}
HEATED = {'gravity': [0, -1], 'scalars': {'T': {'diffusivity': 1e-5, 'expansion': 1}},
          'boundaries': {'xmin': {'type': 'wall', 'T': 0.5}, 'xmax': {'type': 'wall', 'T': -0.5}, '*': 'wall'}}


def box(size, cells, viscosity, stretch=0, simplices=False, **sections):
    shape = {'max': size, 'cells': cells, 'stretch': [0, stretch, 0][:len(cells)], 'simplices': simplices}
    return {'mesh': {'box': shape}, 'fluid': {'viscosity': viscosity}, 'output': QUIET, **sections}


class HardFlows(cases.CaseTest):
    def assert_settles(self, case):
        self.assertTrue(self.solve({**case, 'time': 'steady', 'solver': {'max_iterations': 1500}})['converged'])

    def assert_no_faster_than_driven(self, case, cfl):
        """Whatever drives these flows has a speed of about 1."""
        self.solve({**case, 'time': {'cfl': cfl, 'steps': 250}})
        self.assertLess(max(float(row['kinetic_energy']) for row in self.history()), 0.6)

    def test_omega_stays_positive_on_stretched_triangles(self):
        turn = {'xmin': {'type': 'inlet', 'velocity': [1, 0]}, 'ymax': 'outlet', '*': 'wall'}
        self.assert_settles(box([2, 1], [30, 5], 1e-3, 3, True, turbulence=SST, boundaries=turn))

    def test_a_nearly_inviscid_stream_settles_on_long_triangles(self):
        self.assert_settles(box([8, 1], [38, 14], 1e-7, 0, True, turbulence=SST, boundaries=OBLIQUE))

    def test_inflow_through_an_outlet_settles_on_triangles(self):
        ends = {'xmin': {'type': 'outlet', 'pressure': 0.512}, 'xmax': 'outlet', '*': 'wall'}
        self.assert_settles(box([1, 1], [7, 17], 1e-3, 1.5, True, turbulence=SST, boundaries=ends))

    def test_eddy_viscosity_settles_in_thin_cells(self):
        self.assert_settles(box([8, 1], [21, 24], 1e-5, 3, turbulence=SST, boundaries=LID))

    def test_strong_buoyancy_settles_from_a_uniform_start(self):
        self.assert_settles(box([1, 1], [20, 23], 3e-6, 3, turbulence=SST, **HEATED))

    def test_a_dye_settles_in_a_creeping_flow(self):
        ends = {'xmin': {'type': 'inlet', 'velocity': [1, 0], 'dye': 'y > 0.5'}, 'xmax': 'outlet', '*': 'wall'}
        self.assert_settles(box([20, 1], [40, 12], 10, scalars={'dye': {'diffusivity': 0.01}}, boundaries=ends))

    def test_a_closed_box_stops_a_uniform_start(self):
        for simplices in False, True:
            case = box([1, 1, 1], [7, 6, 5], 1e-3, 0, simplices, boundaries={'*': 'wall'},
                       time={'step': 0.1, 'steps': 9})
            summary = self.solve({**case, 'initial': {'velocity': [1, 0, 0]}}, '--overwrite')
            self.assertLess(summary['kinetic_energy'], 0.05)

    def test_a_hot_wall_does_not_throw_a_fluid_at_rest(self):
        slow = {**HEATED, 'scalars': {'T': {'diffusivity': 1e-7, 'expansion': 1}}}
        self.assert_no_faster_than_driven(box([8, 1], [30, 14], 1e-7, **slow), 1)

    def test_abrupt_stretching_makes_no_energy(self):
        self.assert_no_faster_than_driven(box([1, 1, 2], [4, 7, 7], 1e-5, 3, boundaries=LID), 5)

    def test_the_steps_do_not_leap_over_a_ramp(self):
        ramp = {'xmin': {'type': 'inlet', 'velocity': ['min(t, 1)', 0]}, 'xmax': 'outlet', '*': 'wall'}
        self.solve(box([2, 1], [20, 10], 1e-4, boundaries=ramp, time={'cfl': 1, 'end': 3}))
        self.assertLess(max(float(row['cfl']) for row in self.history()), 1.5)

    def test_a_flow_and_a_dye_may_die_away(self):
        summary = self.solve(box([1, 1], [6, 5], 1, scalars={'dye': {'diffusivity': 1}},
                                 initial={'velocity': ['1e-100*y', '-1e-100*x'], 'dye': 1e-100},
                                 boundaries={'*': {'type': 'wall', 'dye': 0}}, time={'step': 0.1, 'steps': 500}))
        self.assertLess(summary['kinetic_energy'], 1e-230)

    def test_the_model_is_nowhere_negative_in_the_results(self):
        lines = {'across': {'from': [1, 0], 'to': [1, 1], 'points': 201}}
        self.solve(box([2, 1], [10, 12], 1e-3, 2, True, turbulence=SST, boundaries=LID,
                       time={'cfl': 1, 'steps': 30}, output={**QUIET, 'lines': lines}))
        rows = cases.read_csv(self.results / 'lines.csv')
        for name in 'k', 'omega', 'eddy_viscosity', 'wall_distance':
            self.assertGreaterEqual(min(float(row[name]) for row in rows), 0, name)


if __name__ == '__main__':
    cases.main()
