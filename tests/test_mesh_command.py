# devices: cpu
"""cellstride mesh, on other people's meshes and on those that Gmsh and OpenFOAM make, where they are installed."""
import csv
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest

COMMAND = pathlib.Path(os.environ['CELLSTRIDE_BUILD'], 'bin', 'cellstride')
SHARED = pathlib.Path(os.environ.get('CELLSTRIDE_SHARED', ''), 'meshes')
SHAPES = {'tri': 'triangles', 'qua': 'quadrilaterals', 'tet': 'tetrahedra', 'hex': 'hexahedra', 'pri': 'prisms',
          'pyr': 'pyramids', 'pol': 'polyhedra'}


def run(*words, ranks=1):
    launcher = ['mpirun', '-n', str(ranks)] if ranks > 1 else []
    return subprocess.run([*launcher, COMMAND, 'mesh', *words], capture_output=True, text=True, timeout=120)


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def report(self, path, ranks=1):
        result = run(path, '--json', ranks=ranks)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)

    def tool(self, *words):
        environment = {'WM_PROJECT_DIR': '/usr/share/openfoam', **os.environ}
        result = subprocess.run(words, cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def assert_same(self, report, expected):
        for key in 'cells', 'shapes', 'interior_faces', 'boundaries', 'boundary_kinds':
            self.assertEqual(report[key], expected[key])
        self.assertAlmostEqual(report['volume'], expected['volume'], 9)


class Command(Case):
    def test_a_missing_file_gets_one_message(self):
        result = run(self.folder / 'none.msh', ranks=3)
        self.assertEqual((result.returncode, result.stderr.count('none.msh: No such file')), (2, 1))

    def test_twelve_cells_on_sixteen_ranks(self):
        nodes = ''.join(f'{v + 1} {v // 2} {v % 2} 0\n' for v in range(26))
        cells = ''.join(f'{v} 3 0 {v} {v + 2} {v + 3} {v + 1}\n' for v in range(1, 25, 2))
        path = self.folder / 'strip.msh'
        path.write_text(f'$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n26\n{nodes}$EndNodes\n'
                        f'$Elements\n12\n{cells}$EndElements\n')
        report = self.report(path, ranks=16)
        self.assertEqual((report['volume'], report['boundaries'], report['cut_faces']), (12, {'unnamed': 26}, 11))
        self.assertIn('12 quadrilaterals', run(path).stdout)

    def test_the_most_boundaries_and_the_largest_tags(self):
        n, top = 16384, 2 ** 63 - 1
        names = ''.join(f'1 {b + 1} "part {b % (n - 1)}"\n' for b in range(n))
        nodes = ''.join(f'{top - v} {v // 2} {v % 2} 0\n' for v in range(2 * n + 2))
        edges = ''.join(f'{b} 1 1 {b + 1} {top - 2 * b} {top - 2 * b - 2}\n' for b in range(n))
        cells = ''.join(f'{c} 3 0 {" ".join(str(top - 2 * c - v) for v in (0, 2, 3, 1))}\n' for c in range(n))
        path = self.folder / 'strip.msh'
        path.write_text(f'$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n{n}\n{names}$EndPhysicalNames\n'
                        f'$Nodes\n{2 * n + 2}\n{nodes}$EndNodes\n$Elements\n{2 * n}\n{edges}{cells}$EndElements\n')
        expected = {**{f'part {b}': 1 for b in range(n - 1)}, 'part 0': 2, 'unnamed': n + 2}
        self.assertEqual(self.report(path, ranks=2)['boundaries'], expected)


@unittest.skipUnless((SHARED / 'expected.csv').exists(), 'the shared meshes are absent')
class Shared(Case):
    def test_expected_figures(self):
        for row in csv.DictReader((SHARED / 'expected.csv').read_text().splitlines()):
            names, counts, kinds, shapes = ([item for item in row[key].split(';') if item] for key in (
                'boundary_groups', 'boundary_group_faces', 'patch_types', 'cell_types'))
            boundaries = dict(zip(names, map(int, counts)))
            if int(row['untagged_boundary_faces']):
                boundaries['unnamed'] = int(row['untagged_boundary_faces'])
            for ranks in 1, 3:
                with self.subTest(row['path'], ranks=ranks):
                    report = self.report(SHARED / row['path'], ranks)
                    counts = 'cells', 'interior_faces', 'boundary_faces'
                    self.assertEqual([report[key] for key in ('dimension', *counts)],
                                     [int(row[key]) for key in ('dim', *counts)])
                    self.assertAlmostEqual(report['volume'] / float(row['volume']), 1, 10)
                    self.assertEqual(report['boundaries'], boundaries)
                    self.assertEqual(report['shapes'], {SHAPES[item[:3]]: int(item.split(':')[1]) for item in shapes})
                    for name, kind in zip(names, kinds):
                        self.assertEqual(report['boundary_kinds'][name],
                                         kind.replace('patch', 'plain').replace('Plane', ''))


# Hexahedra and prisms, under tetrahedra and pyramids.
GEOMETRY = '''
Point(1) = {0, 0, 0, 0.5}; line[] = Extrude {1, 0, 0} {Point{1}; Layers{2};};
a[] = Extrude {0, 1, 0} {Line{line[1]}; Layers{2}; Recombine;}; b[] = Extrude {0, 1, 0} {Line{a[0]}; Layers{1};};
low[] = Extrude {0, 0, 1} {Surface{a[1], b[1]}; Layers{2}; Recombine;};
high[] = Extrude {0, 0, 1} {Surface{low[0]};};
Physical Surface("the floor", 1) = {a[1], b[1]}; Physical Surface(2) = {b[1]}; Physical Surface("inside") = {low[0]};
Physical Volume("fluid", 1) = {low[1], low[7], high[1]}; Physical Volume("top") = {high[1]};
'''

PERIODIC = '''
SetFactory("OpenCASCADE"); Box(1) = {0, 0, 0, 1, 2, 0.2}; MeshSize {:} = 0.5;
Periodic Surface {2} = {1} Translate {1, 0, 0}; Periodic Surface {6} = {5} Translate {0, 0, 0.2};
Physical Surface("x") = {1, 2}; Physical Surface("y") = {3, 4}; Physical Surface("z") = {5, 6};
Physical Volume(1) = {1};
'''


@unittest.skipUnless(shutil.which('gmsh'), 'gmsh is not installed')
class Gmsh(Case):
    FORMATS = [('-format', version, *binary) for version in ('msh22', 'msh41') for binary in ((), ('-bin',))]

    def mesh(self, geometry, *options, ranks=1):
        (self.folder / 'a.geo').write_text(geometry)
        self.tool('gmsh', '-3', 'a.geo', '-o', 'a.msh', *options)
        return self.report(self.folder / 'a.msh', ranks)

    def test_forms(self):
        plain = self.mesh(GEOMETRY, ranks=3)
        self.assertEqual(set(plain['shapes']), {'hexahedra', 'prisms', 'pyramids', 'tetrahedra'})
        self.assertEqual([plain['boundaries'].get(name) for name in ('the floor', '#2', 'inside')], [8, 4, None])
        self.assertAlmostEqual(plain['volume'], 3, 12)
        variants = [('-part', '3', '-part_ghosts'), ('-save_parametric',), ('-order', '2'), ('-order', '4'),
                    ('-order', '3', '-string', 'Mesh.SecondOrderIncomplete = 1;')]
        for options in [form + variant for form in self.FORMATS for variant in variants]:
            with self.subTest(options):
                self.assert_same(self.mesh(GEOMETRY, *options), plain)

    def test_periodic(self):
        for options in self.FORMATS:
            with self.subTest(options):
                report = self.mesh(PERIODIC, *options, '-order', '2', ranks=3 if '-bin' in options else 1)
                self.assertEqual(report['boundary_kinds'], {'x': 'periodic', 'y': 'plain', 'z': 'periodic'})


HEADER = 'FoamFile {version 2.0; format ascii; class dictionary; object any;}\n'
BLOCKS = '''
vertices ((0 0 0) (2 0 0) (2 1 0) (0 1 0) (0 0 1) (2 0 1) (2 1 1) (0 1 1));
blocks (hex (0 1 2 3 4 5 6 7) (4 3 2) simpleGrading (3 1 1));
boundary (left {type cyclic; neighbourPatch right; faces ((0 4 7 3));}
          right {type cyclic; neighbourPatch left; faces ((1 2 6 5));});
defaultPatch {name walls; type wall;}
'''
BAFFLES = '''
internalFacesOnly true;
baffles {plate {type searchableSurface; surface searchablePlate; origin (0 0 0.5); span (2 0.4 0);
                patches {master {name under; type wall;} slave {name over; type wall;}}}}
'''


@unittest.skipUnless(shutil.which('blockMesh'), 'OpenFOAM is not installed')
class OpenFoam(Case):
    def block_mesh(self, settings):
        shutil.rmtree(self.folder / 'constant', ignore_errors=True)
        files = {'controlDict': 'deltaT 1; writeInterval 1; writePrecision 12;' + settings, 'blockMeshDict': BLOCKS,
                 'createBafflesDict': BAFFLES, 'fvSolution': '',
                 'fvSchemes': 'divSchemes {} gradSchemes {} laplacianSchemes {}'}
        (self.folder / 'system').mkdir(exist_ok=True)
        for name, text in files.items():
            (self.folder / 'system' / name).write_text(HEADER + text)
        self.tool('blockMesh')

    def test_forms(self):
        expected = {'cells': 24, 'shapes': {'hexahedra': 24}, 'interior_faces': 46, 'volume': 2,
                    'boundaries': {'left': 6, 'right': 6, 'walls': 40},
                    'boundary_kinds': {'left': 'periodic', 'right': 'periodic', 'walls': 'wall'}}
        for settings in 'writeFormat ascii;', 'writeFormat binary;', 'writeCompression on;':
            with self.subTest(settings):
                self.block_mesh(settings)
                self.assert_same(self.report(self.folder), expected)
                self.assert_same(self.report(self.folder / 'constant/polyMesh', ranks=3), expected)

    def test_baffles_stay_apart(self):
        self.block_mesh('writeFormat binary;')
        self.tool('createBaffles', '-overwrite')
        report = self.report(self.folder)
        self.assertEqual((report['interior_faces'], report['boundaries']['under']), (42, 4))

    def test_polyhedra(self):
        self.block_mesh('writeFormat binary;')
        self.tool('polyDualMesh', '-overwrite', '60')
        report = self.report(self.folder, ranks=3)
        self.assertEqual(report['cells'], 60)
        self.assertAlmostEqual(report['volume'], 2, 9)


if __name__ == '__main__':
    outcome = unittest.main(exit=False).result
    sys.exit(1 if not outcome.wasSuccessful() else 77 if outcome.skipped else 0)
