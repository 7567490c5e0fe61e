#!/usr/bin/env bash
# Runs OpenFOAM's pitzDaily example with k-omega SST, from rest: with simpleFoam, then with Cellstride on the host.
# It needs Debian's openfoam and openfoam-examples.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$(realpath "${BUILD:-$root/build}")
rm -rf "$build/pitz_daily"
cp -r /usr/share/doc/openfoam-examples/examples/incompressible/simpleFoam/pitzDaily "$build/pitz_daily"
cd "$build/pitz_daily"
export WM_PROJECT_DIR=${WM_PROJECT_DIR:-/usr/share/openfoam} OMP_NUM_THREADS=1 TIMEFORMAT='  %R s'

sed -i 's/kEpsilon;/kOmegaSST;/' constant/turbulenceProperties
sed -i 's/nutkWallFunction/nutUSpaldingWallFunction/' 0/nut # the wall law that holds at any y+
sed -i '/^functions/,$d' system/controlDict
echo 'functions { inlet { type surfaceFieldValue; libs (fieldFunctionObjects); regionType patch; name inlet;
      operation areaAverage; fields (p); writeFields false; } }' >>system/controlDict
blockMesh >foam.log
time simpleFoam >>foam.log
awk '/areaAverage\(inlet\)/ { n++; p = $NF } END { print "simpleFoam: " n " iterations, mean inlet pressure " p }' foam.log

# The example's inlet has k = 0.375 and omega = 440.15.
cat >case.yaml <<'CASE'
mesh: {file: .}
fluid: {viscosity: 1.0e-5}
turbulence: {model: k-omega-sst, intensity: 0.05, length_scale: 0.00254}
boundaries: {inlet: {type: inlet, velocity: [10, 0, 0]}, outlet: outlet, "*": wall}
time: steady
output: {forces: [inlet], flow_rates: [inlet]}
CASE
time "$build/bin/cellstride" run case.yaml --device cpu >cellstride.log
python3 -c "import json; s = json.load(open('results/summary.json'))
print(f'Cellstride: {s[\"steps\"]} iterations, mean inlet pressure {10 * s[\"forces\"][\"inlet\"][0] / s[\"flow_rates\"][\"inlet\"]:.4f}')"
