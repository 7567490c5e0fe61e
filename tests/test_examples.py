# devices: cpu
"""Each case of examples/ takes some steps on a small mesh. This brings the validation's paths under the sanitizers."""
import yaml

import cases


class Examples(cases.CaseTest):
    def shrunk(self, case):
        """Yields the case on each small mesh that suits it."""
        case['solver'] = {**case.get('solver', {}), **({'max_iterations': 20} if case['time'] == 'steady' else {})}
        if case['time'] != 'steady':
            case['time'] = {'step': case['time']['step'], 'steps': 5}
        if 'file' in case['mesh']:
            geometry = (cases.EXAMPLES / case['mesh']['file']).with_suffix('.geo')
            cases.run('gmsh', '-2', geometry, '-setnumber', 'n', '8', '-o', self.folder / case['mesh']['file'])
            yield case
        else:
            box = case['mesh']['box']
            for simplices in False, True:
                yield {**case, 'mesh': {'box': {**box, 'cells': [6] * len(box['cells']), 'simplices': simplices}}}

    def test_each_case_sets_its_fluid_in_motion(self):
        paths = sorted(cases.EXAMPLES.glob('*.yaml'))
        self.assertTrue(paths)
        for path in paths:
            for case in self.shrunk(yaml.safe_load(path.read_text(encoding='utf-8'))):
                with self.subTest(path.name, mesh=case['mesh']):
                    result = self.attempt(case, '--overwrite')
                    self.assertRegex(result.stderr, r'\A(.* has not converged in 20 iterations.*\n)?\Z')
                    self.assertEqual(result.returncode, bool(result.stderr))
                    self.assertGreater(self.summary()['kinetic_energy'], 0)


if __name__ == '__main__':
    cases.main()
