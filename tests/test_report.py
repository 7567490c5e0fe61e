"""report.html, read as a browser would: its text, the pixels of its pictures and the points of its charts."""
import base64
import html.parser
import re
import resource
import struct
import subprocess
import zlib

import cases
from cases import cavity

NAME = '<script>&amp;é</figure>'
OUTSIDE = 0


def decode(address):
    """The rows of an indexed PNG, from the top."""
    data, chunks = base64.b64decode(address.removeprefix('data:image/png;base64,'), validate=True)[8:], {}
    while data:
        end = 8 + int.from_bytes(data[:4], 'big')
        assert zlib.crc32(data[4:end]) == int.from_bytes(data[end:end + 4], 'big')
        chunks[data[4:8]], data = data[8:end], data[end + 4:]
    width, height = struct.unpack_from('>II', chunks[b'IHDR'])
    rises, rows = zlib.decompress(chunks[b'IDAT']), [[0] * width]
    for at in range(1, len(rises), width + 1):
        rows.append([(above + rise) % 256 for above, rise in zip(rows[-1], rises[at:at + width], strict=True)])
    assert len(rows) == height + 1
    return rows[1:]


class Page(html.parser.HTMLParser):
    """Its tags, its text, and each figure's caption, images and traces."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.figures, self.in_caption = [], '', [], False
        self.feed(path.read_text(encoding='utf-8'))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        self.in_caption |= tag == 'figcaption'
        if tag == 'figure':
            self.figures.append({'caption': '', 'images': [], 'traces': []})
        elif tag == 'image':
            self.figures[-1]['images'].append(attributes['href'])
        elif attributes.get('class', '').startswith('trace'):
            numbers = [int(number) / 10 for number in re.findall(r'-?\d+', attributes['d'])]
            self.figures[-1]['traces'].append(list(zip(numbers[::2], numbers[1::2])))

    def handle_endtag(self, tag):
        self.in_caption &= tag != 'figcaption'

    def handle_data(self, data):
        self.text += data
        if self.in_caption:
            self.figures[-1]['caption'] += data

    def figure(self, start):
        return next(figure for figure in self.figures if figure['caption'].startswith(start))

    def pixels(self, start):
        return decode(self.figure(start)['images'][0])


def plate_with_hole(nx, ny, names):
    """A Gmsh mesh of unit squares, but for that at (3, 1). Its edges are "hole", and those at y = 0 take the names."""
    def node(i, j):
        return 1 + i + j * (nx + 1)
    hole = [node(3, 1), node(4, 1), node(4, 2), node(3, 2)]
    elements = [f'3 0 {node(i, j)} {node(i + 1, j)} {node(i + 1, j + 1)} {node(i, j + 1)}'
                for i in range(nx) for j in range(ny) if (i, j) != (3, 1)]
    elements += [f'1 1 1 {hole[k - 1]} {hole[k]}' for k in range(4)]
    elements += [f'1 1 {i + 2} {node(i, 0)} {node(i + 1, 0)}' for i in range(len(names))]
    sections = {'PhysicalNames': [f'1 {i + 1} "{name}"' for i, name in enumerate(['hole', *names])],
                'Nodes': [f'{node(i, j)} {i} {j} 0' for j in range(ny + 1) for i in range(nx + 1)],
                'Elements': [f'{i + 1} {element}' for i, element in enumerate(elements)]}
    return '$MeshFormat\n2.2 0 8\n$EndMeshFormat\n' + ''.join(
        '\n'.join([f'${name}', str(len(lines)), *lines, f'$End{name}\n']) for name, lines in sections.items())


class Report(cases.CaseTest):
    def page(self):
        return Page(self.results / 'report.html')

    def test_a_linear_field_gets_its_shade_in_every_pixel_of_tetrahedra_on_ranks(self):
        given = {'velocity': ['1 + z', 0, 0], 'T': 'x + 3*z - y'}
        self.solve(cavity(mesh={'box': {'max': [2, 1, 1], 'cells': [5, 4, 3], 'simplices': True}},
                          scalars={'T': {'diffusivity': 1}}, boundaries={'*': {'type': 'inlet', **given}},
                          initial=given, time={'step': 1, 'steps': 0}), ranks=3)
        page = self.page()
        self.assertIn('at y = 0.5', page.figure('T ')['caption'], 'the flow does not change along y')
        low, high = map(float, re.match(r'T (\S+) to (\S+),', page.figure('T ')['caption']).groups())
        rows = page.pixels('T ')
        for j, row in enumerate(reversed(rows)):
            for i, shade in enumerate(row):
                exact = 2 * (i + 0.5) / len(row) + 3 * (j + 0.5) / len(rows) - 0.5
                shown = low + (shade - 0.5) / 254 * (high - low)
                self.assertAlmostEqual(shown, min(max(exact, low), high), delta=0.012)
        self.assertGreater(high - low, 4.8)

    def test_a_hole_shows_and_names_stay_text_among_many_boundaries(self):
        names = [NAME, *(f'floor{i}' for i in range(19))]
        (self.folder / 'plate.msh').write_text(plate_with_hole(20, 4, names), encoding='utf-8')
        self.solve(cavity(mesh={'file': 'plate.msh'}, fluid={'viscosity': 1}, output={'forces': names[::-1]},
                          boundaries={NAME: {'type': 'wall', 'velocity': [1, 0]}, '*': 'wall'}), ranks=2)
        page = self.page()
        rows = page.pixels('Speed')
        for j, row in enumerate(reversed(rows)):
            for i, shade in enumerate(row):
                self.assertEqual(shade == OUTSIDE, (20 * (i + 0.5) // len(row), 4 * (j + 0.5) // len(rows)) == (3, 1))
        self.assertIn(OUTSIDE, sum(page.pixels('Pressure near hole'), []))
        self.assertEqual(len(page.figure('Force in x')['traces']), 6)
        self.assertEqual(page.text.count(NAME), 3, 'in two legends, as the largest, and in the table')
        self.assertTrue(all(name in page.text for name in names))
        for tag, attributes in page.tags:
            self.assertNotIn(tag, ('script', 'link'))
            self.assertTrue(attributes.get('href', 'data:').startswith('data:') and 'src' not in attributes)

    def test_a_long_history_is_whole_after_a_restart_and_keeps_its_peak(self):
        case = cavity(mesh={'box': {'max': [100, 1], 'cells': [2, 2]}}, boundaries={'*': 'wall'},
                      source={'momentum': [0, 'abs(t - 500) < 0.5 ? -7 : 0']}, time={'step': 1, 'end': 1000},
                      output={'forces': ['ymin']})
        self.solve(case)
        self.solve({**case, 'time': {'step': 1, 'end': 2000}}, '--restart')
        page = self.page()
        points, = page.figure('Force in y')['traces']
        self.assertLessEqual(len(points), 880)
        self.assertEqual((round(points[0][0]), round(points[-1][0])), (0, 440))
        self.assertEqual(max(points, key=lambda point: point[1]), (110, 179.8), 'a quarter along, and at the margin')
        self.assertIn('y stretched', page.figure('Speed')['caption'])

    def test_a_run_that_fails_has_one_too(self):
        for when, n_charts in (0.17, 3), (0, 0):
            case = cavity(source={'momentum': [f't > {when} ? 1e300*y : 0', 0]})
            self.assert_fails(1, 'blew up', case, '--overwrite', ranks=2)
            page = self.page()
            self.assertRegex(page.text, r'(?s)case.yaml failed.*blew up at step')
            self.assertEqual(sum(bool(figure['traces']) for figure in page.figures), n_charts)
            self.assertNotRegex(page.text, r'\b(nan|inf)\b')

    def test_a_report_that_cannot_be_written_does_not_fail_the_run(self):
        case = cavity(output={'probes': [[0.5, 0.5]], 'fields': False, 'checkpoint': False})
        result = subprocess.run(self.command(case, device='cpu'), capture_output=True, text=True,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000)))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, 'there is no report: cannot write .*report.html: File too large')
        self.assertEqual((self.summary()['status'], len(self.summary()['probes'])), ('finished', 1))
        self.assertFalse([*self.results.glob('report*')])


if __name__ == '__main__':
    cases.main()
