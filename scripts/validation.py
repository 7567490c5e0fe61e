"""Runs the validation studies. Run whole, it rewrites the table and the plots of docs/validation.md."""
import argparse
import itertools
import math
import os
import pathlib
import re
import shutil
import sys

from studies import CHANNEL_PLOT, STUDIES, Curve, Figure, Lab

ROOT = pathlib.Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get('BUILD', 'build')


def tabulate(figures: list[Figure]) -> str:
    lines = ['| Case | Quantity | Measured | Must be |', '|---|---|---|---|']
    for f in figures:
        bounds = (f'at least {f.low:.4g}' if math.isinf(f.high) else
                  f'at most {f.high:.4g}' if f.low == 0 else f'{f.low:.4g} to {f.high:.4g}')
        lines.append(f'| {f.case} | {f.quantity} | {f.value:.4g}{"" if f.holds() else " **missed**"} | {bounds} |')
    return '\n'.join(lines) + '\n'


def draw(curves: list[Curve], path: pathlib.Path) -> None:
    from matplotlib.figure import Figure as Page
    plots = [(title, list(group)) for title, group in itertools.groupby(curves, lambda curve: curve.plot)]
    page = Page(figsize=(9.2, 7.2), layout='constrained')
    for axes, (title, group) in zip(page.subplots(2, 2).flat, plots, strict=True):
        for curve in group:
            axes.plot(curve.x, curve.y, 'ko' if curve.published else '-', markersize=3.5, label=curve.label)
        if title == CHANNEL_PLOT:
            axes.set(xscale='log', xlim=(1, 400))
        axes.set_title(title, fontsize=10)
        axes.legend(frameon=False, fontsize=9)
    page.savefig(path, dpi=90)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--only', nargs='+', choices=STUDIES, help='print the figures of these studies')
    parser.add_argument('--ranks', type=int, default=1)
    parser.add_argument('--folder', type=pathlib.Path,
                        help='for the runs; those that it holds already are not repeated. By default all run anew')
    options = parser.parse_args()
    if not options.folder:
        options.folder = BUILD / 'validation'
        shutil.rmtree(options.folder, ignore_errors=True)
    options.folder.mkdir(parents=True, exist_ok=True)
    launcher = ['mpirun', '-n', str(options.ranks)] if options.ranks > 1 else []
    lab = Lab([*launcher, str(BUILD / 'bin' / 'cellstride'), 'run'], options.folder)

    findings = [finding for name in options.only or STUDIES for finding in STUDIES[name](lab)]
    figures = [finding for finding in findings if isinstance(finding, Figure)]
    table = tabulate(figures)
    print(table)
    if not options.only:
        page = ROOT / 'docs' / 'validation.md'
        text = re.sub(r'^\| Case \| Quantity .*\n(\|.*\n)*', table, page.read_text(encoding='utf-8'), flags=re.M)
        page.write_text(text, encoding='utf-8')
        draw([finding for finding in findings if isinstance(finding, Curve)], page.with_suffix('.png'))
    return 0 if all(figure.holds() for figure in figures) else 1


if __name__ == '__main__':
    sys.exit(main())
