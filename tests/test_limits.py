# sanitized: no
"""A mesh beyond the memory is refused from its headers, and what that foresees is near what a run takes."""
import os
import re
import subprocess

import cases

BEYOND = 10 ** 11
CUBE = ''.join(f'{v + 1} {v % 2} {v // 2 % 2} {v // 4}\n' for v in range(8))
CELLS = ''.join(f'{c} 4 0 1 2 3 {5 + c % 2}\n' for c in range(100))


class Limits(cases.CaseTest):
    def start_of_huge(self, name, text):
        """The rest of the file is a hole, which takes no room and is no mesh."""
        with open(self.folder / name, 'w') as file:
            file.write(text)
            file.truncate(10 * BEYOND)

    def assert_refused(self, name, ranks=1):
        self.assert_fails(1, 'ranks would do', cases.cavity(mesh={'file': name}), ranks=ranks)

    def test_gmsh(self):
        for version, sections in (('2.2', f'$Nodes\n{BEYOND}\n'), ('4.1', f'$Nodes\n1 {BEYOND} 1 {BEYOND}\n'),
                                  ('2.2', f'$Nodes\n8\n{CUBE}$EndNodes\n$Elements\n{BEYOND}\n{CELLS}')):
            with self.subTest(sections[:30]):
                self.start_of_huge('a.msh', f'$MeshFormat\n{version} 0 8\n$EndMeshFormat\n{sections}')
                self.assert_refused('a.msh')

    def test_openfoam(self):
        (self.folder / 'boundary').write_text('0 ()')
        self.start_of_huge('points', '8 (')
        self.start_of_huge('owner', f'{BEYOND} (')
        self.assert_refused('.', ranks=2)

    def foreseen_bytes(self, case):
        """From the advice for the same box with 10^12 cells, which allows for twice the bytes."""
        box = case['mesh']['box']
        scale = round((1e12 / self.summary()['cells']) ** (1 / len(box['cells'])))
        huge = {**case, 'mesh': {'box': {**box, 'cells': [scale * n for n in box['cells']]}}}
        message = self.assert_fails(1, 'ranks would do', huge, '--check')
        gigabytes, ranks = re.search(r'with (\S+) GB.*; (\d+) ranks', message).groups()
        return float(gigabytes) * 1e9 * int(ranks) / 2 / scale ** len(box['cells'])

    def taken_bytes(self, case):
        command = self.command(case, '--overwrite')
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        usage = os.wait4(process.pid, 0)[2]
        process.wait()
        return self.summary()['device_bytes'] if cases.DEVICE == 'gpu' else 1024 * usage.ru_maxrss

    def test_a_flow_takes_between_one_and_two_times_what_is_foreseen(self):
        square, cube = {'max': [1, 1], 'cells': [250, 250]}, {'max': [1, 1, 1], 'cells': [34, 34, 34]}
        tetrahedra = {'max': [1, 1, 1], 'cells': [19, 19, 19], 'simplices': True}
        brief = {'time': {'step': 1e-3, 'steps': 1}, 'output': {'fields': False, 'checkpoint': False},
                 'boundaries': {'ymax': {'type': 'wall', 'velocity': [1, 0, 0]}, '*': 'wall'}}
        steady = {'time': 'steady', 'solver': {'max_iterations': 1}}
        sst, wale = ({'turbulence': {'model': model}} for model in ('k-omega-sst', 'wale'))
        dyes = {'scalars': {f'dye{i}': {'diffusivity': 1} for i in range(30)}}
        for box, more in ((square, {}), (square, {**steady, **sst}), (cube, wale), (tetrahedra, steady),
                          (square, {**steady, **dyes})):
            case = cases.cavity(**{**brief, **more}, mesh={'box': box})
            with self.subTest(case):
                ratio = self.taken_bytes(case) / self.foreseen_bytes(case)
                print(f'{ratio:.2f}', box, *more)
                self.assertTrue(1 <= ratio <= 2, ratio)


if __name__ == '__main__':
    cases.main()
