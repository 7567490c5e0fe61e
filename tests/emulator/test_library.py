"""test_library.py RANKS SUITE [TEST...]: a suite's GPU tests pass under each mechanism, and each rank gets the same
bytes from its device."""
import sys

from emulation import BIN, MECHANISMS, checksums, under_each_mechanism

ranks, suite, *tests = sys.argv[1:]
for test in [[name] for name in tests] or [[]]:
    results = under_each_mechanism(lambda _: [BIN / 'cellstride-tests', suite, *test], int(ranks))
    print(results[0].stdout)
    found = [checksums(result) for result in results]
    if len(found[0]) != int(ranks) or any(other != found[0] for other in found):
        sys.exit(f'each rank must have one checksum: {dict(zip(MECHANISMS, found))}')
