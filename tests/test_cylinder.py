"""A steady wake on someone else's mesh of second-order triangles and quadrilaterals."""
import cases


class Cylinder(cases.CaseTest):
    def test_the_drag_at_re_40(self):
        summary = self.solve({'mesh': {'file': str(self.shared('meshes/gmsh/pyfr_inc_cylinder.msh'))},
                              'fluid': {'viscosity': '1/40'},
                              'boundaries': {'inlet': {'type': 'inlet', 'velocity': [1, 0]},
                                             'outlet': 'outlet', 'wall': 'wall'},
                              'time': 'steady',
                              'output': {'forces': ['wall'], 'probes': [[1, 0]]}}, ranks=2)
        drag, lift, _ = (2 * force for force in summary['forces']['wall'])
        self.assertTrue(summary['converged'])
        self.assertTrue(1.5 < drag < 1.8, drag)
        self.assertLess(abs(lift), 0.02)
        self.assertLess(summary['probes'][0]['velocity'][0], 0)


if __name__ == '__main__':
    cases.main()
