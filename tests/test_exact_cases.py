"""The example cases that are made of formulas, against their exact solutions."""
import math
import os
import re
from unittest import mock

import cases


def example(name, *edits):
    text = (cases.EXAMPLES / f'{name}.yaml').read_text()
    for old, new in edits:
        assert old in text, old
        text = text.replace(old, new)
    return text


def poiseuille(x, y):
    return (24 * y * (0.5 - y), 0, 0), 2.4 * (2 - x)


def taylor_green(x, y):
    decay = math.exp(-2 * 0.1 * 2)
    velocity = math.sin(x) * math.cos(y) * decay, -math.cos(x) * math.sin(y) * decay, 0
    return velocity, (math.cos(2 * x) + math.cos(2 * y)) / 4 * decay**2


def largest_errors(summary, exact):
    """Of velocity and of pressure, at the probes."""
    pairs = [(probe, *exact(*probe['point'][:2])) for probe in summary['probes']]
    return (max(math.dist(probe['velocity'], velocity) for probe, velocity, _ in pairs),
            max(abs(probe['pressure'] - pressure) for probe, _, pressure in pairs))


class Examples(cases.CaseTest):
    def assert_second_order(self, exact, name, coarsening, tolerances):
        """Runs the example, and on two ranks with cells and steps of twice the size. Returns the first's summary."""
        summary = self.solve(example(name))
        fine = largest_errors(summary, exact)
        coarse = largest_errors(self.solve(example(name, *coarsening), out='coarse', ranks=2), exact)
        print(f'{name}: errors of velocity and pressure {fine}; at twice the size {coarse}')
        for error, coarse_error, tolerance in zip(fine, coarse, tolerances):
            self.assertLess(error, tolerance)
            self.assertGreater(coarse_error, 3 * error)
        return summary

    def test_poiseuille(self):
        summary = self.assert_second_order(poiseuille, 'poiseuille', [('[64, 32]', '[32, 16]')], (3e-3, 1e-2))
        self.assertAlmostEqual(summary['forces']['ymin'][0] / 1.2, 1, delta=5e-3)

    def test_taylor_green(self):
        coarsening = [('[64, 64]', '[32, 32]'), ('0.02', '0.04')]
        summary = self.assert_second_order(taylor_green, 'taylor_green_2d', coarsening, (2e-3, 2e-3))
        self.assertAlmostEqual(summary['kinetic_energy'] / (math.exp(-0.8) / 4), 1, delta=2e-3)

    def test_a_mistake_is_bad_input_at_its_column(self):
        self.assert_fails(2, 'case.yaml:7:39: unknown name "Y"', example('poiseuille', ('["4*U*y', '["4*U*Y')))

    def test_nan_stops_a_run_under_way(self):
        case = example('poiseuille', ('["4*U*y', '["sqrt(0.025 - t)*y'), ('steady', '{step: 0.01, end: 1}'))
        for ranks in 1, 2:
            message = self.assert_fails(1, 'case.yaml:7:35: the formula "sqrt', case, ranks=ranks, out=f'on-{ranks}')
            self.assertRegex(message, 'gives NaN at x = 0, .*t = 0.03')

    @mock.patch.dict(os.environ, CC='/absent')
    def test_only_formulas_that_vary_need_a_compiler(self):
        self.assert_fails(1, 'need a C compiler', example('poiseuille'), device='cpu')
        self.solve(re.sub(r'".*H\^2"', '"2*U/3"', example('poiseuille')), device='cpu', out='plain')


if __name__ == '__main__':
    cases.main()
