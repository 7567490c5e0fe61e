"""Prints the results of cavity.yaml beside the published values in its comments: compare_cavity.py RESULTS"""
import json
import pathlib
import re
import sys

TOLERANCE = 0.015


def main(results: pathlib.Path) -> int:
    case = pathlib.Path(__file__).with_name('cavity.yaml').read_text()
    published = re.findall(r'# ([uv]) = (\S+)', case)
    probes = json.loads((results / 'summary.json').read_text())['probes']
    worst = 0.0
    print('     x       y       Cellstride   Ghia et al. (1982)')
    for probe, (component, value) in zip(probes, published, strict=True):
        x, y, _ = probe['point']
        ours = probe['velocity']['uv'.index(component)]
        worst = max(worst, abs(ours - float(value)))
        print(f'{x:6.4f}  {y:6.4f}   {component}  {ours:9.5f}    {float(value):9.5f}')
    print(f'The largest difference is {worst:.4f} of the lid\'s speed; it should be under {TOLERANCE}.')
    return 0 if worst < TOLERANCE else 1


if __name__ == '__main__':
    sys.exit(main(pathlib.Path(sys.argv[1])))
