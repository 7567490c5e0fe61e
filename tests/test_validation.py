# devices: cpu
# sanitized: no
"""The validation studies, on coarse meshes."""
import sys

import cases

sys.path.insert(0, str(cases.EXAMPLES.parent / 'scripts'))
import studies  # noqa: E402


class Validation(cases.CaseTest):
    def test_coarse_studies(self):
        lab = studies.Lab([str(cases.COMMAND), 'run', '--device', cases.DEVICE], self.folder, coarse=True)
        for name, study in studies.STUDIES.items():
            with self.subTest(name):
                figures = [finding for finding in study(lab) if isinstance(finding, studies.Figure)]
                self.assertTrue(figures)
                self.assertEqual([figure for figure in figures if not figure.holds()], [])


if __name__ == '__main__':
    cases.main()
