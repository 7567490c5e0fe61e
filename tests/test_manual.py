# devices: cpu
# sanitized: no
"""The code of README.md and docs/, taken from the pages. The words after a block's fence say how it is tried:

c               is run: as it is if it has a main, or else inside manual/fragment.c
c kernel        is compiled at run time by manual/kernel.c; so is `cuda kernel`, for the emulated GPU
c internal      is a kernel of the library and its launch, and is compiled
cuda            is compiled by nvcc
yaml [EXAMPLE]  passes --check, with the sections that it lacks from examples/EXAMPLE.yaml, by default the cavity
cmake           is a project that builds solver.c
sh [run]        is parsed, or run in a folder with build/, examples/, case.yaml, solver.c and mine.cu
(none)          is a synopsis or a message

Wherever code or a link names a file, a heading, an option, a test or a call, that must exist.
"""
import functools
import os
import re
import shutil

import yaml

import cases
from cases import BUILD, EXAMPLES, ROOT

PAGES = [ROOT / 'README.md', *sorted(ROOT.glob('docs/*.md'))]
FENCED = re.compile(r'^```(.*?)\n(.*?)^```$', re.M | re.S)
NVCC = os.environ.get('CELLSTRIDE_NVCC')
STRICT = ['-Wall', '-Wextra', '-Werror', '-Wno-unused', f'-I{ROOT}/include']


@functools.cache
def text_of(*patterns):
    return '\n'.join(path.read_text(encoding='utf-8') for pattern in patterns for path in ROOT.glob(pattern))


def prose(page):
    return FENCED.sub('', page.read_text(encoding='utf-8'))


def lines_of_code(page):
    """Those within the prose, and those of the blocks that no compiler reads."""
    yield from re.findall(r'`([^`]+)`', prose(page).replace('\n', ' '))
    for words, code in FENCED.findall(page.read_text(encoding='utf-8')):
        if words in ('', 'sh', 'sh run'):
            yield from code.replace('\\\n', '').splitlines()


@functools.cache
def options_of(*command):
    return re.findall(r'(?<!\w)--?[a-z-]+', cases.run(*command, '--help'))


class Blocks(cases.CaseTest):
    def test_each_block(self):
        os.chdir(self.folder)
        os.environ.update(HOME=str(self.folder), PATH=f'{BUILD}/bin:{os.environ["PATH"]}')
        cases.run('cmake', '--install', BUILD, '--prefix', 'cellstride')
        cases.run('gmsh', '-2', EXAMPLES / 'cylinder.geo', '-setnumber', 'n', '4', '-o', 'channel.msh')
        for name, target in ('build', BUILD), ('cylinder.msh', 'channel.msh'), ('solver.c', EXAMPLES / 'poisson.c'):
            os.symlink(target, name)
        shutil.copytree(EXAMPLES, 'examples', ignore=shutil.ignore_patterns('results'))
        self.write('mine.cu', '__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n')
        for page in PAGES:
            for words, code in FENCED.findall(page.read_text(encoding='utf-8')):
                if words and (NVCC or not re.search(r'\b(cuda|nvcc|cellstride-emulate)\s', f'{words} {code}')):
                    with self.subTest(f'{page.name}: ```{words}\n{code}'):
                        language, *how = words.split()
                        getattr(self, f'try_{language}')(code, *how)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding='utf-8')
        return name

    def build(self, source):
        cases.run('mpicc', *STRICT, '-I.', source, f'-L{BUILD}/lib', f'-Wl,-rpath,{BUILD}/lib', '-lcellstride', '-lm')
        return './a.out'

    def try_c(self, code, kind=None):
        if kind == 'kernel':
            cases.run(self.build(ROOT / 'tests/manual/kernel.c'), self.write('kernel.h', code))
        elif kind == 'internal':
            kernel, _, launch = code.rpartition('\n\n')
            source = f'''#include "base/kernel.h"\ntypedef struct {{ double *x, factor; }} scale_args_t;\n{kernel}
                cs_status_t launch(cs_stream_t *stream, int n, double *x) {{ {launch} return CS_OK; }}'''
            cases.run('mpicc', *STRICT, '-fopenmp', '-DCS_HAVE_CUDA=0', f'-I{ROOT}/src', '-c',
                      self.write('a.c', source))
        elif 'int main(' in code:
            cases.run(self.build(self.write('program.c', code)))
        else:
            self.write('fragment.inc', code)
            cases.run(self.build(ROOT / 'tests/manual/fragment.c'))

    def try_cuda(self, code, kind=None):
        if kind == 'kernel':
            cases.run('cellstride-emulate', self.build(ROOT / 'tests/manual/kernel.c'), self.write('kernel.h', code))
        else:
            cases.run(NVCC, '--Werror=all-warnings', f'-I{ROOT}/include', '-c', self.write('a.cu', code))

    def try_yaml(self, code, example='cavity'):
        whole = yaml.safe_load(text_of(f'examples/{example}.yaml'))
        if 'box' in whole['mesh']:
            whole['mesh']['box']['cells'] = [4] * len(whole['mesh']['box']['cells'])
        rest = {key: value for key, value in whole.items() if key not in ('output', *yaml.safe_load(code))}
        cases.run(cases.COMMAND, 'run', '--check', self.write('a.yaml', code + (yaml.dump(rest) if rest else '')))

    def try_cmake(self, code):
        """Fetched, the library would be compiled once more: the user's own source is enough."""
        self.write('CMakeLists.txt', f'cmake_minimum_required(VERSION 3.25)\nproject(solver C)\n{code}')
        cases.run('cmake', '--fresh', '-G', 'Ninja', '-B', 'own', '-DCMAKE_PREFIX_PATH=~/cellstride',
                  '-DCELLSTRIDE_CUDA=OFF', f'-DFETCHCONTENT_SOURCE_DIR_CELLSTRIDE={ROOT}')
        cases.run('ninja', '-C', 'own', 'CMakeFiles/solver.dir/solver.c.o' if 'FetchContent' in code else 'solver')

    def try_sh(self, code, how=None):
        self.write('case.yaml', yaml.dump(cases.cavity()))
        shutil.rmtree('results', ignore_errors=True)
        cases.run('bash', '-e' if how == 'run' else '-n', self.write('a.sh', code))


class Names(cases.CaseTest):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for file, heading in re.findall(r'\]\((?!https?:)([^)#]*)#?([^)]*)\)', prose(page)):
                with self.subTest(f'{page.name}: {file}#{heading}'):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if heading:
                        headings = re.findall(r'^#+ (.*)', prose(target).lower(), re.M)
                        self.assertIn(heading, [re.sub(r'[^\w -]', '', text).replace(' ', '-') for text in headings])

    def test_code_names_what_exists(self):
        for page in PAGES:
            for line in lines_of_code(page):
                with self.subTest(f'{page.name}: {line}'):
                    self.check_names(line)
                    for command in re.split(r' -- | && | \| | # ', line):
                        self.check_options(command)

    def check_names(self, line):
        folders = r'\.ci|bench|docs|examples|include|scripts|src|tests|tools'
        for path in re.findall(rf'(?<![\w/.-])(?:{folders})/[\w/.*-]*', line):
            self.assertTrue(any(ROOT.glob(path.replace('NAME', '*'))) or '/results' in path or '.msh' in path, path)
        sources = text_of('include/**/*.h', 'src/**/*.[ch]', 'src/**/*.cu', 'tests/*.c', 'CMakeLists.txt')
        for name in re.findall(r'\b(?:cs|CS|CELLSTRIDE)_\w+\b(?!\.h)', line):
            self.assertTrue(name in sources, name)
        for suite, test in re.findall(r'cellstride-tests ([a-z_]+) ?([a-z_]*)', line):
            self.assertTrue(f'TEST({test}' in text_of(f'tests/test_{suite}.c*'), (suite, test))

    def check_options(self, command):
        called = re.search(r'(?:^| |bin/)(cellstride(?:-bench|-emulate)?) +([a-z]*)(.*)', command)
        if called and (BUILD / 'bin' / called[1]).exists():
            known = options_of(BUILD / 'bin' / called[1], *called[2].split())
            for option in re.findall(r'(?<![\w-])--?[a-z][a-z-]*', called[3]):
                self.assertIn(option, known)


if __name__ == '__main__':
    cases.main()
