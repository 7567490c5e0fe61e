# devices: cpu
"""Case files as people type them give the clean file's result, or a message with the line and the cause."""
import random
import re

import cases

CLEAN = '''\
mesh:
  box: {min: [0, 0], max: [2, 1], cells: [8, 6]}
fluid:
  viscosity: 0.01
boundaries:
  xmin: {type: inlet, velocity: [1.5, 0]}
  xmax: {type: outlet, pressure: 0}
  "*": {type: wall}
time: {step: 0.01, steps: 3}
output:
  probes: [[0.5, 0.5]]
  forces: [ymin]
  fields: false
  checkpoint: false
'''


def edited(*pairs):
    text = CLEAN
    for old, new in zip(pairs[::2], pairs[1::2]):
        assert old in text, old
        text = text.replace(old, new, 1)
    return text


SAME = {
    'CRLF': CLEAN.replace('\n', '\r\n'),
    'byte-order mark': '\ufeff' + CLEAN,
    'UTF-16': CLEAN.encode('utf-16'),
    'accents': '# écoulement à Re = 150\n' + CLEAN,
    'capitals': CLEAN.upper(),
    'markers': f'---\n{CLEAN}---\n',
    'numbers': edited('viscosity: 0.01', 'viscosity: 1E-2', '1.5', '+15e-1', 'step: 0.01', 'step: ".01"', '3}', '3.0}'),
    'third components': edited('[0, 0]', '[0, 0, 0]', '[2, 1]', '[2, 1, 0]', '[8, 6]', '[8, 6, 1]', '[1.5, 0]',
                               '[1.5, 0, 0.0]', '[0.5, 0.5]', '[0.5,0.5, 0]'),
    'no spaces': edited('[8, 6]', '[8,6]', '[2, 1]', '[2,1,0]'),
    'constants': 'constants: {a: 3, U: a/2}\n' + edited('1.5', 'U', 'steps: 3', 'steps: 0.3/0.1'),
    'short forms': edited('{type: wall}', 'wall', '[ymin]', 'ymin', 'fields: false', 'fields: no') + 'initial:\n',
    'aliases': edited('"*": {type: wall}', 'ymin: &w {type: wall}\n  ymax: {<<: *w, velocity: [0, 0]}'),
    'defaults': CLEAN + 'turbulence: {model: laminar}\nsolver: {tolerance_factor: 1}\nsource: {momentum: [0, 0]}\n',
}

LAUGHS = 'a0: &a0 [1, 1]\n' + ''.join(f'a{i}: &a{i} [{", ".join([f"*a{i - 1}"] * 10)}]\n' for i in range(1, 12))

# A case, the line of its mistake, and words of the message.
WRONG = [
    (edited('viscosity', 'viscosty'), 4, 'did you mean "viscosity"?'),
    (edited('output', 'ouptut'), 10, 'did you mean "output"?'),
    (edited('type: wall', 'type: wal'), 8, 'did you mean "wall"?'),
    (edited('[ymin]', '[ymn]'), 12, 'no boundary "ymn"; it has xmin, xmax, ymin, ymax; did you mean "ymin"?'),
    (edited('0.01\n', '0,01\n'), 4, 'decimal point'),
    (edited('step: 0.01', 'step: 0,01'), 9, 'decimal point'),
    (edited('1.5', '1,5'), 6, 'decimal comma'),
    (edited('[0.5, 0.5]', '[0,5,0,5]'), 11, 'decimal comma'),
    (edited('  viscosity', '\tviscosity'), 4, 'tab'),
    (edited('  xmax', '\txmax'), 7, 'tab'),
    (edited('  viscosity', '\tviscosity').encode('utf-16'), 4, 'tab'),
    (edited('viscosity: ', 'viscosity:\xa0'), 3, 'no-break space'),
    (edited('fields: ', 'fields:\xa0'), 14, 'no-break space'),
    (edited('viscosity', 'kinematic_viscosity'), 4, 'did you mean "viscosity"?'),
    (edited('{step: 0.01, steps: 3}', 'stedy'), 9, 'cannot be "stedy"'),
    (edited('[1.5, 0]', '(1.5, 0)'), 6, 'square brackets'),
    (edited('0.01\n', '1,5E-3\n'), 4, 'decimal point'),
    (f'```yaml\n{CLEAN}```\n', 1, 'Markdown'),
    (edited('pressure: 0', 'pressure:0'), 7, 'space after the colon'),
    (edited('viscosity:', 'viscosity ='), 3, 'without ='),
    (edited('"*"', '*'), 8, 'in quotes'),
    (edited('1.5', 'min(t, 1)'), 6, 'in quotes'),
    (edited('[1.5, 0]', '[1.5, 0'), 6, 'bracket'),
    (('\n# é\n' + CLEAN).encode('latin-1'), 2, 'UTF-8'),
    (CLEAN + 'fluid: {viscosity: 1}\n', 15, '"fluid" is repeated from line 3'),
    (CLEAN + 'Fluid: {viscosity: 1}\n', 15, 'repeated from line 3'),
    (edited('xmax:', 'XMIN:'), 7, 'repeated from line 6'),
    (CLEAN + '---\n' + CLEAN, 16, 'second document'),
    (edited('0.01\n', '\n'), 4, 'viscosity has no value'),
    (edited('0.01\n', '.nan\n'), 4, 'expected a number'),
    (edited('0.01\n', '0.01*x\n'), 4, 'cannot depend'),
    (edited('1.5', '"1.5*Y"'), 6, ':39: unknown name "Y"'),
    (edited('[1.5, 0]', '[1.5, 0, 1]'), 6, 'z component of velocity must be 0'),
    (edited('[1.5, 0]', '1.5'), 6, 'list of components'),
    (edited('[0.5, 0.5]', '[0.5, 1.5]'), 11, 'outside the mesh'),
    (edited('[[0.5, 0.5]]', '[0.5, 0.5]'), 11, 'list of points'),
    (edited('outlet, pressure: 0', 'wall'), 5, 'no way out; add an outlet'),
    (edited('outlet', 'wall'), 7, 'takes no pressure'),
    (edited(', velocity: [1.5, 0]', ''), 6, 'needs the key "velocity"'),
    (edited('"*"', 'ymin'), 5, '"ymax" has no condition'),
    (edited('[8, 6]', '[8, 6.5]'), 2, 'whole number'),
    (edited('[2, 1]', '[2, 0]'), 2, 'greater than its min'),
    (edited('[0, 0]', '[0, 0, 0]', '[2, 1]', '[2, 1, 1]', '[8, 6]', '[8, 6, 2]'), 6, '[x, y, z]'),
    (edited(', steps: 3', ''), 9, '"end"'),
    (edited('step:', 'cfl: 1, step:'), 9, 'either'),
    (CLEAN + 'turbulence: {model: wale}\n', 15, 'needs a 3-D mesh'),
    (CLEAN + '  derived: {omega: dvdx}\nturbulence: {model: k-omega-sst}\n', 15, 'cannot name a derived field'),
    (CLEAN + 'scalars: {p: {diffusivity: 1}}\n', 15, 'already has a meaning'),
    (CLEAN + 'scalars: {T: {diffusivity: 1}}\n', 6, 'needs a value of T'),
    (CLEAN + 'scalars: {T: {diffusivity: 1, expansion: 1}}\n', 15, 'gravity'),
    (CLEAN + '  lines: {"=1+1": {from: [0, 0], to: [1, 1]}}\n', 15, 'spreadsheet'),
    (CLEAN + 'initial: {pressure: !!python/object/apply:os.getpid []}\n', 15, 'one value'),
    ('# nothing\n', 1, 'empty'),
    ('mesh: ' + '[' * 100000, 1, 'at most 32 levels'),
    (LAUGHS, 7, 'aliases expanded'),
    (''.join(f'- &a{i} 1\n' for i in range(2000)), 1001, 'at most 1000 anchors'),
]


class Typing(cases.CaseTest):
    def test_other_spellings_give_the_same_result(self):
        clean = self.solve(CLEAN)
        for name, text in SAME.items():
            with self.subTest(name):
                summary = self.solve(text, '--overwrite')
                self.assertEqual((summary['probes'], summary['forces']), (clean['probes'], clean['forces']))

    def assert_refused(self, text, line, words, **where):
        message = self.assert_fails(2, f'case.yaml:{line}:', text, **where)
        self.assertIn(words, message)
        self.assertFalse(self.results.exists())

    def test_a_mistake_gets_its_line_and_cause(self):
        for text, line, words in WRONG:
            with self.subTest(words):
                self.assert_refused(text, line, words)

    def test_many_ranks_give_one_message(self):
        for ranks in 1, 3:
            self.assert_fails(2, 'none.yaml: cannot read the case file', self.folder / 'none.yaml', ranks=ranks)
            self.assert_refused(edited('box: {min: [0, 0], max: [2, 1], cells: [8, 6]}', 'file: none.msh'), 2,
                                'none.msh: No such file', ranks=ranks)
            self.assert_refused(CLEAN + 'colour: red\n', 15, 'unknown key "colour"', ranks=ranks)
            self.assert_refused(edited('xmin', 'inlt'), 6, 'no boundary "inlt"', ranks=ranks)
            self.assert_refused(edited('0.01\n', '-0.01\n'), 4, 'viscosity must be positive', ranks=ranks)

    def test_what_is_too_large_is_refused(self):
        self.assert_fails(2, 'at most 4 MiB', CLEAN + '#' * (4 << 20))
        self.assertRegex(self.attempt(edited('[8, 6]', '[1e6, 1e6]')).stderr, 'ranks|nodes')

    def test_a_damaged_file_never_crashes_the_reader(self):
        words = re.findall(r'\w+|\W', SAME['aliases'] + 'scalars: {T: {diffusivity: 1}}\ninitial: {T: 1}\n')
        chance = random.Random(1)
        for _ in range(60):
            damaged = list(words)
            for _ in range(chance.randint(1, 3)):
                damaged[chance.randrange(len(damaged))] = chance.choice([*words, '', '[]', '{}', '~'])
            result = self.attempt(''.join(damaged), '--check')
            self.assertIn(result.returncode, (0, 2), ''.join(damaged) + result.stderr)
            self.assertRegex(result.stderr, r'\A(.*case.yaml:\d+:.*\n)?\Z')


if __name__ == '__main__':
    cases.main()
