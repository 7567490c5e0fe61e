"""The validation studies. Each varies a case of examples/, runs it, and sets what it gives beside published values.

A coarse study is the same on a small mesh, with wider bounds, for the tests.
"""
import csv
import dataclasses
import json
import math
import pathlib
import subprocess
from typing import Any, Callable, Iterator

import numpy as np
import yaml

EXAMPLES = pathlib.Path(__file__).resolve().parent.parent / 'examples'

# Botella and Peyret, Computers & Fluids 27 (1998) 421-433, mirrored: u by y on x = 0.5, and v by x on y = 0.5.
CAVITY_U = {0.0547: -0.1812881, 0.0625: -0.2023300, 0.0703: -0.2228955, 0.1016: -0.3004561, 0.1719: -0.3885691,
            0.2813: -0.2803696, 0.4531: -0.1081999, 0.5: -0.0620561, 0.6172: 0.0570178, 0.7344: 0.1886747,
            0.8516: 0.3372212, 0.9531: 0.4723329, 0.9609: 0.5169277, 0.9688: 0.5808359, 0.9766: 0.6644227}
CAVITY_V = {0.0625: 0.2807056, 0.0703: 0.2962703, 0.0781: 0.3099097, 0.0938: 0.3330442, 0.1563: 0.3769189,
            0.2266: 0.3339924, 0.2344: 0.3253592, 0.5: 0.0257995, 0.8047: -0.3202137, 0.8594: -0.4264545,
            0.9063: -0.5264392, 0.9453: -0.4103754, 0.9531: -0.3553213, 0.9609: -0.2936869, 0.9688: -0.2279225}

# Hortmann, Perić and Scheuerer, Int. J. Numer. Meth. Fluids 11 (1990): the Nusselt number by Rayleigh number.
NUSSELT = {1e4: 2.24475, 1e5: 4.52164, 1e6: 8.82513}

# The spectral solution of the High-Order CFD Workshop (Wang et al. 2013, doi:10.1002/fld.3767): kinetic energy by time.
VORTEX_ENERGY = {1: 0.124515, 2: 0.123917, 3: 0.123024, 4: 0.121508, 5: 0.118436, 6: 0.113581, 7: 0.107025,
                 8: 0.098290, 9: 0.086404, 10: 0.074479}
VORTEX_PEAK_DISSIPATION = 0.0128575

# Moser, Kim and Mansour, Phys. Fluids 11 (1999) 943-945: a channel's bulk velocity, and its u by y, in wall units.
CHANNEL_BULK = 17.545
CHANNEL_U = {1.889: 1.88, 4.981: 4.803, 9.531: 8.175, 19.8: 11.97, 39.74: 14.29,
             98.4: 16.49, 198.9: 18.54, 392.2: 20.13}

Case = dict[str, Any]


@dataclasses.dataclass
class Figure:
    case: str
    quantity: str
    value: float
    low: float
    high: float

    def holds(self) -> bool:
        return self.low <= self.value <= self.high


@dataclasses.dataclass
class Curve:
    plot: str
    label: str
    x: list[float]
    y: list[float]
    published: bool = False


Findings = Iterator[Figure | Curve]


def within(case: str, quantity: str, value: float, published: float, share: float) -> Figure:
    return Figure(case, quantity, value, published * (1 - share), published * (1 + share))


@dataclasses.dataclass
class Lab:
    """Where cases run. A run that has finished there with the same case is not repeated."""
    command: list[str]  # up to the case file
    folder: pathlib.Path
    coarse: bool = False

    def mesh(self, geometry: str, dimension: int, **numbers: int) -> Case:
        path = self.folder / ('_'.join([geometry, *map(str, numbers.values())]) + '.msh')
        settings = [word for name, value in numbers.items() for word in ('-setnumber', name, str(value))]
        if not path.exists():
            subprocess.run(['gmsh', f'-{dimension}', f'{EXAMPLES / geometry}.geo', '-v', '1', '-o', path, *settings],
                           check=True)
        return {'file': path.name}

    def run(self, name: str, case: Case) -> Case:
        path, text = self.folder / f'{name}.yaml', yaml.safe_dump(case, sort_keys=False)
        summary = self.folder / name / 'summary.json'
        if not (summary.exists() and path.read_text() == text and json.loads(summary.read_text())['converged']):
            path.write_text(text)
            subprocess.run([*self.command, path, '-o', self.folder / name, '--overwrite'], check=True)
        return dict(json.loads(summary.read_text()))

    def table(self, name: str, file: str, *columns: str) -> Any:
        with open(self.folder / name / file, newline='', encoding='utf-8') as rows:
            return np.array([[float(row[column]) for column in columns] for row in csv.DictReader(rows)]).T

    def fields(self, name: str, *fields: str) -> Any:
        """The cells' volumes, or areas, and these fields, at the end."""
        from vtkmodules.util.numpy_support import vtk_to_numpy
        from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
        from vtkmodules.vtkIOXML import vtkXMLGenericDataObjectReader
        reader, sizes = vtkXMLGenericDataObjectReader(), vtkCellSizeFilter()
        reader.SetFileName(str(max((self.folder / name / 'fields').glob('step_??????.*vtu'))))
        sizes.SetInputConnection(reader.GetOutputPort())
        sizes.Update()
        area, volume, *arrays = (vtk_to_numpy(sizes.GetOutput().GetCellData().GetArray(field))
                                 for field in ('Area', 'Volume', *fields))
        return [area + volume, *arrays]


def example(name: str, **sections: Any) -> Case:
    return {**yaml.safe_load((EXAMPLES / f'{name}.yaml').read_text(encoding='utf-8')), **sections}


def with_cells(case: Case, *cells: int) -> Case:
    case['mesh']['box']['cells'] = list(cells)
    return case


def norm(volumes: Any, field: Any) -> float:
    return math.sqrt(volumes @ (field.reshape(len(volumes), -1) ** 2).sum(axis=1) / volumes.sum())


def manufactured(lab: Lab, shape: str, n: int) -> Case:
    case = with_cells(example('manufactured'), n, n, n)
    if shape != 'hexahedra':
        case['mesh'] = lab.mesh('block', 3, tetrahedra=int(shape == 'tetrahedra'), n=n)
    return case


SHAPES = ('hexahedra', 'distorted hexahedra', 'tetrahedra')


def order_in_space(lab: Lab) -> Findings:
    for shape in SHAPES:
        sizes, errors = [], []
        for n in (8, 16) if lab.coarse else (16, 32):
            name = f'space_{shape.split()[0]}_{n}'
            sizes.append(lab.run(name, manufactured(lab, shape, n))['cells'] ** (-1 / 3))
            volumes, *fields = lab.fields(name, 'velocity_error', 'T_error')
            errors.append([norm(volumes, field) for field in fields])
        for field, coarse, fine in zip(('velocity', 'scalar'), *errors):
            order = math.log(coarse / fine) / math.log(sizes[0] / sizes[1])
            least = 1.6 if lab.coarse else 1.8
            yield Figure(f'Manufactured, {shape}', f'order in space, {field}', order, least, np.inf)


def order_in_time(lab: Lab) -> Findings:
    for shape in SHAPES:
        runs = []
        for steps in 160, 320, 640:
            name = f'time_{shape.split()[0]}_{steps}'
            case = manufactured(lab, shape, 3 if lab.coarse else 8)
            case['constants'].update(f=3, a=0)
            lab.run(name, {**case, 'time': {'step': 0.4 / steps, 'steps': steps}})
            runs.append(lab.fields(name, 'velocity', 'T'))
        for k, field in enumerate(('velocity', 'scalar'), 1):
            coarse, fine = (norm(a[0], a[k] - b[k]) for a, b in zip(runs, runs[1:]))
            yield Figure(f'Manufactured, {shape}', f'order in time, {field}', math.log2(coarse / fine), 1.9, np.inf)


def cavity(lab: Lab) -> Findings:
    n = 64 if lab.coarse else 256
    case = with_cells(example('cavity_steady'), n, n)
    case['output']['probes'] = [[0.5, y] for y in CAVITY_U] + [[x, 0.5] for x in CAVITY_V]
    probes = lab.run('cavity', case)['probes']
    found = [probe['velocity'][int(k >= len(CAVITY_U))] for k, probe in enumerate(probes)]
    miss = max(abs(a - b) for a, b in zip(found, [*CAVITY_U.values(), *CAVITY_V.values()]))
    yield Figure(f'Cavity, Re 1000, {n}²', 'largest miss on the centre lines', miss, 0, 0.04 if lab.coarse else 0.003)
    vertical, horizontal = np.split(lab.table('cavity', 'lines.csv', 'x', 'y', 'u', 'v'), 2, axis=1)
    plot = 'Cavity, Re 1000: velocity across the centre lines'
    yield Curve(plot, 'u by y', vertical[1], vertical[2])
    yield Curve(plot, 'v by x', horizontal[0], horizontal[3])
    yield Curve(plot, 'Botella and Peyret', [*CAVITY_U, *CAVITY_V], [*CAVITY_U.values(), *CAVITY_V.values()], True)


def steady_cylinder(lab: Lab) -> Findings:
    """The intervals are those of Schäfer and Turek, Notes on Numerical Fluid Mechanics 52 (1996) 547-566."""
    summary = lab.run('cylinder', example('cylinder_steady', mesh=lab.mesh('cylinder', 2, n=20 if lab.coarse else 64)))
    name, (drag, lift, _) = f'Schäfer-Turek 2D-1, {summary["cells"]:,} cells', summary['forces']['cylinder']
    front, back = (probe['pressure'] for probe in summary['probes'])
    for quantity, value, low, high in (('drag coefficient', 500 * drag, 5.57, 5.59),
                                       ('lift coefficient', 500 * lift, 0.0104, 0.0110),
                                       ('pressure difference', front - back, 0.1172, 0.1176)):
        slack = 5 * (high - low) if lab.coarse else 0
        yield Figure(name, quantity, value, low - slack, high + slack)


def shedding_cylinder(lab: Lab) -> Findings:
    """The refined values are Featflow's."""
    case = example('cylinder_shedding', mesh=lab.mesh('cylinder', 2, n=24 if lab.coarse else 96))
    if lab.coarse:
        case['time'] = {'step': 0.005, 'end': 6}
    name = f'Schäfer-Turek 2D-2, {lab.run("shedding", case)["cells"]:,} cells'
    history = lab.table('shedding', 'history.csv', 'time', 'force_x:cylinder', 'force_y:cylinder')
    time, drag, lift = history[:, history[0] > history[0, -1] - 1] * [[1], [20], [20]]
    rising = np.flatnonzero((lift[:-1] < 0) & (lift[1:] >= 0))
    period = np.diff([np.interp(0, lift[k:k + 2], time[k:k + 2]) for k in rising]).mean()
    slack = 10 if lab.coarse else 1
    yield within(name, 'Strouhal number', 0.1 / period, 0.30184, 0.01 * slack)
    yield within(name, 'peak drag coefficient', drag.max(), 3.22739, 0.01 * slack)
    yield within(name, 'peak lift coefficient', lift.max(), 0.98657, 0.03 * slack)
    plot = 'Cylinder, Re 100: force coefficients by time'
    yield Curve(plot, 'drag', time, drag)
    yield Curve(plot, 'lift', time, lift)
    yield Curve(plot, 'refined peaks', [time[drag.argmax()], time[lift.argmax()]], [3.22739, 0.98657], True)


def heated_cavity(lab: Lab) -> Findings:
    n = 32 if lab.coarse else 96
    for rayleigh, published in NUSSELT.items():
        case = with_cells(example('heated_cavity'), n, n)
        case['constants']['Ra'] = rayleigh
        power = round(math.log10(rayleigh))
        nusselt = lab.run(f'heated_{power}', case)['fluxes']['xmin']['T']['diffusion']
        yield within(f'Heated cavity, Ra 1e{power}, {n}²', 'Nusselt number', nusselt, published,
                     0.03 if lab.coarse else 0.005)


def vortex(lab: Lab) -> Findings:
    """The coarse mesh resolves the flow up to t = 2 only."""
    n, case = 32 if lab.coarse else 256, example('taylor_green')
    if lab.coarse:
        case['time'] = {'step': 0.05, 'end': 2}
    lab.run('vortex', with_cells(case, n, n, n))
    time, energy = lab.table('vortex', 'history.csv', 'time', 'kinetic_energy')
    name, last = f'Taylor-Green, Re 1600, {n}³', min(round(time[-1]), 8)
    misses = [np.interp(t, time, energy) / published - 1 for t, published in VORTEX_ENERGY.items() if t <= last]
    miss = float(np.abs(misses).max())
    yield Figure(name, f'largest relative miss of kinetic energy to t = {last}', miss, 0, 0.02)
    if not lab.coarse:
        yield within(name, 'peak of -dE/dt', -np.gradient(energy, time).min(), VORTEX_PEAK_DISSIPATION, 0.08)
    plot = 'Taylor-Green, Re 1600: kinetic energy by time'
    yield Curve(plot, f'{n}³', time, energy)
    yield Curve(plot, 'spectral', [*VORTEX_ENERGY], [*VORTEX_ENERGY.values()], True)


CHANNEL_PLOT = 'Channel, Re_tau 395: u+ by y+'


def channel_sst(lab: Lab) -> Findings:
    for name, cells, stretch, share in (('resolved', 128, 2.8, 0.03), ('first cell at y+ 10', 40, 0, 0.06),
                                        ('first cell at y+ 30', 13, 0, 0.06)):
        case = with_cells(example('channel_sst'), 1, cells)
        case['mesh']['box']['stretch'] = [0, stretch]
        lab.run(f'channel_{cells}', case)
        volumes, velocity = lab.fields(f'channel_{cells}', 'velocity')
        bulk = float(np.average(velocity[:, 0], weights=volumes))
        yield within(f'Channel, Re_tau 395, SST, {name}', 'bulk velocity', bulk, CHANNEL_BULK, share)
    y, u = lab.table('channel_128', 'lines.csv', 'y', 'u')
    yield Curve(CHANNEL_PLOT, 'SST', 395 * y, u)
    yield Curve(CHANNEL_PLOT, 'Moser, Kim and Mansour', [*CHANNEL_U], [*CHANNEL_U.values()], True)


def channel_wale(lab: Lab) -> Findings:
    """The coarse mesh does not resolve the wall's eddies: it shows only that the flow is turbulent."""
    case = example('channel_wale')
    if lab.coarse:
        case = with_cells({**case, 'time': {'step': 0.15, 'end': 45}}, 24, 24, 24)
        case['turbulence']['average_from'] = 25
    cells = lab.run('wale', case)['cells']
    time, driving = lab.table('wale', 'history.csv', 'time', 'driving')
    friction = math.sqrt(driving[time > case['turbulence']['average_from']].mean())
    yield within(f'Channel, Re_tau 395, WALE, {cells:,} cells', 'bulk velocity', 1 / friction, CHANNEL_BULK,
                 0.4 if lab.coarse else 0.06)
    y, u = lab.table('wale', 'lines.csv', 'y', 'mean_velocity_x')
    yield Curve(CHANNEL_PLOT, 'WALE', (1 + y[1:]) * friction * 395 * CHANNEL_BULK, u[1:] / friction)


def backward_step(lab: Lab) -> Findings:
    """Driver and Seegmiller, AIAA J. 23 (1985) 163, measured 6.26."""
    cells = lab.run('step', example('step', mesh=lab.mesh('step', 2, n=14 if lab.coarse else 48)))['cells']
    x, u = lab.table('step', 'lines.csv', 'x', 'u')
    yield within(f'Backward step, SST, {cells:,} cells', 'reattachment, in step heights', x[u < 0].max(), 6.26,
                 0.25 if lab.coarse else 0.08)


STUDIES: dict[str, Callable[[Lab], Findings]] = {study.__name__: study for study in (
    order_in_space, order_in_time, cavity, steady_cylinder, shedding_cylinder, heated_cavity, vortex,
    channel_sst, channel_wale, backward_step)}
