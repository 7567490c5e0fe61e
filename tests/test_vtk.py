"""Fields, read back with VTK."""
import importlib.util
import sys
import xml.etree.ElementTree

import cases
from cases import cavity

if not importlib.util.find_spec('vtkmodules'):
    print('skipped: Python has no VTK')
    sys.exit(cases.SKIPPED)

from vtkmodules import vtkCommonCore, vtkFiltersVerdict, vtkIOXML  # noqa: E402

NAME = '=lid <"&\'>, é'

# A cube with a prism on its side, a pyramid on top and a tetrahedron on that.
MIXED = '''$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n12
1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 0 0 1\n6 1 0 1\n7 1 1 1\n8 0 1 1\n9 .5 .5 2\n10 2 .5 0\n11 2 .5 1\n12 .5 -1 2
$EndNodes\n$Elements\n4\n1 5 0 1 2 3 4 5 6 7 8\n2 6 0 2 10 3 6 11 7\n3 7 0 5 6 7 8 9\n4 4 0 5 6 9 12\n$EndElements\n'''


def write_polyhedra(folder):
    """A polyMesh of two pentagonal prisms, one on the other, and a hexahedron beside the lower."""
    ring = [(0, 0), (1, 0), (1, 1), (0.5, 2), (0, 1)]
    points = [(x, y, z) for z in range(3) for x, y in ring] + [(2, y, z) for z in (0, 1) for y in (0, 1)]
    sides = [([k + 5 * c, (k + 1) % 5 + 5 * c, (k + 1) % 5 + 5 * c + 5, k + 5 * c + 5], c)
             for c in (0, 1) for k in range(5)]
    faces = [([5, 6, 7, 8, 9], 0), sides.pop(1), ([4, 3, 2, 1, 0], 0), ([10, 11, 12, 13, 14], 1), *sides,
             *((face, 2) for face in ([15, 16, 18, 17], [1, 15, 17, 6], [16, 2, 7, 18], [1, 2, 16, 15],
                                      [6, 17, 18, 7]))]
    lists = {'points': ['(%g %g %g)' % point for point in points],
             'faces': [f'{len(face)}({" ".join(map(str, face))})' for face, _ in faces],
             'owner': [str(owner) for _, owner in faces], 'neighbour': ['1', '2'],
             'boundary': [f'all {{ type wall; nFaces {len(faces) - 2}; startFace 2; }}']}
    folder.mkdir()
    for name, items in lists.items():
        header = f'FoamFile {{ format ascii; object {name}; }}'
        (folder / name).write_text('\n'.join([header, str(len(items)), '(', *items, ')\n']))


def values(grid, name):
    array = grid.GetCellData().GetArray(name)
    return [array.GetTuple(i) for i in range(grid.GetNumberOfCells())]


def total(grid, measure):
    sizes = vtkFiltersVerdict.vtkCellSizeFilter()
    sizes.SetInputData(grid)
    sizes.Update()
    found = [size for size, in values(sizes.GetOutput(), measure)]
    assert min(found) > 0
    return sum(found)


def middle(grid, cell):
    bounds = grid.GetCell(cell).GetBounds()
    return [(bounds[2 * k] + bounds[2 * k + 1]) / 2 for k in range(3)]


class Fields(cases.CaseTest):
    def load(self, name):
        """Each time of a series, and its data."""
        log = vtkCommonCore.vtkStringOutputWindow()
        vtkCommonCore.vtkOutputWindow.SetInstance(log)
        series = {}
        for entry in xml.etree.ElementTree.parse(self.results / name).iter('DataSet'):
            reader = vtkIOXML.vtkXMLGenericDataObjectReader()
            reader.SetFileName(str(self.results / entry.get('file')))
            reader.Update()
            series[float(entry.get('timestep'))] = reader.GetOutput()
        self.assertEqual(log.GetOutput(), '')
        return series

    def boundaries(self, time):
        blocks = self.load('boundaries.pvd')[time]
        return {blocks.GetMetaData(i).Get(blocks.NAME()): blocks.GetBlock(i) for i in range(blocks.GetNumberOfBlocks())}

    def test_a_series_has_each_value_in_its_cell(self):
        shear = {'type': 'inlet', 'velocity': ['2*y', 0], 'T': 'y'}
        self.solve(cavity(boundaries={'*': shear}, scalars={'T': {'diffusivity': 1}},
                          initial={'velocity': ['2*y', 0], 'T': 'y'}, time={'step': 0.1, 'end': 0.7},
                          output={'fields': {'interval': 0.3},
                                  'derived': {NAME: 'u + T*t', 'spin': [0, 0, 'dvdx - dudy'], 'at': ['x', 'y']}}),
                   ranks=3)
        series = self.load('fields.pvd')
        self.assertEqual(list(series), [0, 0.3, 0.6, 0.7])
        for time, grid in series.items():
            self.assertEqual((grid.GetNumberOfCells(), grid.GetCellType(0)), (120, 9))
            self.assertAlmostEqual(total(grid, 'Area'), 1)
            for cell, found in enumerate(zip(*(values(grid, name) for name in ('velocity', 'T', NAME, 'spin', 'at')))):
                x, y, _ = middle(grid, cell)
                expected = 2 * y, 0, 0, y, 2 * y + y * time, 0, 0, -2, x, y, 0
                for value, exact in zip(sum(found, ()), expected, strict=True):
                    self.assertAlmostEqual(value, exact, delta=1e-5)
        boundaries = self.boundaries(0.7)
        self.assertEqual(list(boundaries), ['xmin', 'xmax', 'ymin', 'ymax'])
        for grid in boundaries.values():
            self.assertAlmostEqual(total(grid, 'Length'), 1)
            for face, velocity in enumerate(values(grid, 'velocity')):
                self.assertAlmostEqual(velocity[0], 2 * middle(grid, face)[1])

    def test_the_pressure_on_a_wall_adds_up_to_its_force(self):
        summary = self.solve(cavity(fluid={'viscosity': 0.01, 'density': 3}, boundaries={'*': 'wall'},
                                    source={'momentum': [0, -2]}, output={'forces': ['ymin']}))
        for pressure, in values(self.boundaries(0.5)['ymin'], 'pressure'):
            self.assertAlmostEqual(pressure, 3, delta=1e-5)
        self.assertAlmostEqual(summary['forces']['ymin'][1], -3, delta=1e-5)

    def check_shapes(self, mesh, ranks, types, volume):
        self.solve(cavity(mesh={'file': mesh}, boundaries={'*': 'wall'}, time={'step': 1, 'steps': 1}), ranks=ranks)
        grid = self.load('fields.pvd')[1]
        self.assertEqual(sorted(grid.GetCellType(i) for i in range(grid.GetNumberOfCells())), types)
        self.assertAlmostEqual(total(grid, 'Volume'), volume)
        return grid

    def test_cells_have_their_true_shapes_even_on_more_ranks_than_cells(self):
        (self.folder / 'mixed.msh').write_text(MIXED)
        self.check_shapes('mixed.msh', 5, [10, 12, 13, 14], 1 + 1 / 2 + 1 / 3 + 1 / 4)

    def test_polyhedra_have_their_faces(self):
        write_polyhedra(self.folder / 'polyMesh')
        grid = self.check_shapes('polyMesh', 2, [12, 42, 42], 4)
        self.assertEqual(sorted(grid.GetCell(i).GetNumberOfFaces() for i in range(3)), [6, 7, 7])
        self.assertAlmostEqual(total(self.boundaries(1)['all'], 'Area'), 3 + 2 * (3 + 5 ** 0.5) + 4)

    def test_a_name_stays_text(self):
        name = NAME.replace('"', '')
        (self.folder / 'named.msh').write_text(
            MIXED.replace('$Nodes', f'$PhysicalNames\n1\n2 1 "{name}"\n$EndPhysicalNames\n$Nodes', 1)
            .replace('$Elements\n4', '$Elements\n5\n5 3 1 1 1 2 3 4'), encoding='utf-8')
        summary = self.solve(cavity(mesh={'file': 'named.msh'}, boundaries={'*': 'wall'}, output={'forces': [name]}))
        self.assertEqual(list(summary['forces']), [name])
        self.assertIn(f'force_z:{name}', self.history()[0])
        self.assertEqual(self.boundaries(0.5)[name].GetNumberOfCells(), 1)

    def test_a_derived_field_that_is_nan_fails_the_run_but_keeps_its_checkpoint(self):
        self.assert_fails(1, '"sqrt(u)" gives NaN', cavity(output={'derived': {'root': 'sqrt(u)'}}), ranks=2)
        self.assertIn('Continuing after step 10', self.attempt(cavity(), '--restart').stdout)
        self.assertEqual(list(self.load('fields.pvd')), [0.5])


if __name__ == '__main__':
    cases.main()
