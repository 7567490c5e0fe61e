"""Running programs under the emulator."""
import os
import pathlib
import re
import subprocess

BIN = pathlib.Path(os.environ['CELLSTRIDE_BUILD'], 'bin').resolve()
MECHANISMS = ['ipdom', 'barrier', 'frontier', 'sorted-stack']


def emulate(*command, mechanism='ipdom', report=False, ranks=1):
    launcher = ['mpirun', '-n', str(ranks)] if ranks > 1 else []
    options = ['--reconverge', mechanism, *(['--report'] if report else [])]
    return subprocess.run([*launcher, BIN / 'cellstride-emulate', *options, '--', *command],
                          capture_output=True, errors='replace', timeout=500)


def checksums(result):
    """One for each rank."""
    return sorted(re.findall(r'checksum of the results: (\w+)', result.stderr))


def under_each_mechanism(command_for, ranks):
    """Runs a command with a report under each mechanism, where it must succeed."""
    results = [emulate(*command_for(name), mechanism=name, report=True, ranks=ranks) for name in MECHANISMS]
    for mechanism, result in zip(MECHANISMS, results):
        if result.returncode != 0:
            raise AssertionError(f'status {result.returncode} under {mechanism}:\n{result.stdout}{result.stderr}')
    return results
