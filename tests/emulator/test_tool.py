"""The emulator itself: its checks, mechanisms and report, and its bits beside an H100's."""
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import unittest

from emulation import BIN, MECHANISMS, checksums, emulate

HERE = pathlib.Path(__file__).resolve().parent
PROGRAMS = BIN.parent / 'tests' / 'emulator'
NVCC = os.environ['CELLSTRIDE_NVCC']

# The words of the message, and the kernel and thread that it names.
FAULTS = {
    'past_the_end': ('outside an allocation: 4 bytes at offset 256 of a device allocation of 256', 'write_each', 64),
    'before_the_start': ('outside an allocation: 4 bytes at offset -4 ', 'write_each', 0),
    'after_free': ('was freed', 'write_each', 0),
    'null_pointer': ('no valid address', 'write_each', 0),
    'host_pointer': ('a host pointer in a kernel', 'write_each', 0),
    'shared_overrun': ('offset 256 of a shared array of 256 bytes', 'overrun_shared', 63),
    'misaligned': ('misaligned access: 8 bytes at offset 4', 'write_pairs', 0),
    'never_written': ('never written: 4 bytes at offset 36', 'double_each', 9),
    'copy_of_never_written': ('never written: 4 bytes at offset 12', 'double_each', 3),
    'skipped_barrier': ('a barrier that not all threads reach: thread 40', 'skip_barrier', 0),
    'skipped_shuffle': ('not all lanes of the mask 0xffffffff', 'skip_shuffle', 1),
    'assertion': ('threadIdx.x != 5', 'check_each', 5),
    'missing_instruction': ('lacks cvt.rn.f16x2.f32', 'use_half', 0),
    'missing_vector_form': ('lacks atom.global.add.v2.f32', 'add_pair', 0),
}


def sample(name, **options):
    return emulate(PROGRAMS / 'samples', name, **options)


def line_of(name):
    lines = (HERE / 'samples.cu').read_text(encoding='utf-8').splitlines()
    return next(k for k, line in enumerate(lines, 1) if name in line.partition('// ')[2].split(', '))


def counts(result):
    """The report's row for its first kernel."""
    heading, row = result.stderr.splitlines()[:2]
    return dict(zip(heading.split(), row.split()))


class Tool(unittest.TestCase):
    def assert_stops(self, result, status, *words):
        self.assertEqual(result.returncode, status, result.stderr)
        for word in words:
            self.assertIn(word, result.stderr)

    def test_each_planted_fault_is_named_with_its_place(self):
        for name, (words, kernel, thread) in FAULTS.items():
            for mechanism in MECHANISMS:
                with self.subTest(name, mechanism=mechanism):
                    self.assert_stops(sample(name, mechanism=mechanism), 1, words, f'samples.cu:{line_of(name)}: ',
                                      f'in kernel {kernel}\n', f'thread ({thread}, 0, 0) of block (0, 0, 0)')

    def test_the_hosts_mistakes_fail_as_with_a_card(self):
        self.assert_stops(sample('host_reads_device'), -signal.SIGSEGV)
        errors = {'too_many_threads': 'InvalidValue', 'copy_past_pinned': 'InvalidValue',
                  'unjoined': 'StreamCaptureUnjoined', 'earlier_event': 'StreamCaptureIsolation',
                  'wait_for_captured': 'CapturedEvent'}
        for name, error in errors.items():
            self.assertEqual(sample(name).stdout, f'cudaError{error}\n', name)

    def test_a_missing_call_is_named(self):
        self.assert_stops(sample('missing_call'), 127, 'cudaDestroyTextureObject')

    def test_sound_programs_give_one_result_under_each_mechanism(self):
        expected = {'lock': '128 0 0 0', 'chain': '64 63 62 61', 'swap': '7 100 7 102', 'graph': '8 1 0 0',
                    'switch': '111 11 1 111', 'four_paths': '111 0 101 11', 'subnormal': '0 5 0 0',
                    'speak': 'says 9  2.50 1099511627776% -0.852201\n0 0 0 0'}
        for name, output in expected.items():
            for mechanism in MECHANISMS:
                with self.subTest(name, mechanism=mechanism):
                    result = sample(name, mechanism=mechanism)
                    self.assertEqual(result.stdout, output + '\n', result.stderr)

    def test_a_hidden_assumption_shows_in_the_checksum(self):
        together, apart = (sample('lockstep', mechanism=name, report=True) for name in ('ipdom', 'barrier'))
        self.assertEqual((together.stdout, apart.stdout), ('32 32 32 32\n', '8 8 8 8\n'))
        self.assertNotEqual(checksums(together), checksums(apart))

    def test_unstructured_branches_take_the_instructions_worked_out(self):
        """Four threads pass the blocks ACDEF, ABF, ABCEF and ABCDF, and the warp runs them in these orders. Alone, the
        second makes the warp with counters look into C, where a thread might wait."""
        size = dict(A=6, B=2, C=3, D=4, E=5, F=5)
        orders = {'ipdom': ('A CDE B C E D F', 'ABF'), 'barrier': ('A CDEF B F C EF DF', 'ABF'),
                  'frontier': ('ABCDEF', 'ABCF'), 'sorted-stack': ('ABCDEF', 'ABF')}
        for mechanism, (of_four, of_one) in orders.items():
            for name, order, paths in ('four_paths', of_four, 'ACDEF ABF ABCEF ABCDF'), ('one_path', of_one, 'ABF'):
                with self.subTest(name, mechanism=mechanism):
                    issued, useful = (sum(size.get(block, 0) for block in blocks) for blocks in (order, paths))
                    found = counts(sample(name, mechanism=mechanism, report=True))
                    self.assertEqual(found['instructions'], str(issued))
                    self.assertEqual(found['active'], f'{useful / issued / 32:.1%}')

    def test_the_report_counts_divergence_and_sectors(self):
        found = counts(sample('four_paths', mechanism='sorted-stack', report=True))
        self.assertEqual([found[name] for name in ('launches', 'branches', 'divergent', 'depth', 'kernel')],
                         ['1', '4', '4', '3', 'paths'])
        self.assertEqual(counts(sample('dense', report=True))['sectors'], '4.00')
        self.assertEqual(counts(sample('strided', report=True))['sectors'], '18.00')  # loads of 32, stores of 4

    def test_bits_equal_those_recorded_on_an_h100(self):
        for program in 'instructions', 'arrays':
            for mechanism in MECHANISMS:
                with self.subTest(program, mechanism=mechanism):
                    result = emulate(PROGRAMS / program, mechanism=mechanism)
                    recorded = (HERE / f'{program}_on_h100.txt').read_text(encoding='utf-8')
                    self.assertEqual(result.stdout.splitlines(), recorded.splitlines(), result.stderr)

    def test_a_program_that_was_built_otherwise_is_told_how(self):
        with tempfile.TemporaryDirectory() as folder:
            source, unit, program = (pathlib.Path(folder, name) for name in ('a.cu', 'a.o', 'a'))
            source.write_text('__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n')
            subprocess.run([NVCC, '-c', source, '-o', unit], check=True)
            for runtime, advice in ('static', '-cudart shared'), ('shared', '--no-compress'):
                subprocess.run([NVCC, '-cudart', runtime, unit, '-o', program], check=True)
                self.assert_stops(emulate(program), 1, advice)

    def test_a_wrong_command_line_is_refused(self):
        self.assert_stops(emulate('true', mechanism='stack'), 2, 'no mechanism "stack"', 'usage')
        self.assert_stops(emulate(), 2, 'usage')
        self.assert_stops(emulate('no-such-program'), 2, 'cannot run no-such-program')
        self.assert_stops(emulate(sys.executable, '-c', 'exit(42)'), 42)


if __name__ == '__main__':
    unittest.main()
