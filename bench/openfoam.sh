#!/usr/bin/env bash
# Runs the cavity of examples/cube_cavity.yaml with Cellstride on the host, then with Debian's OpenFOAM, on the same ranks.
set -euo pipefail
if (($# != 3)) || [[ $1 != transient && $1 != steady ]]; then
  echo "usage: $0 transient|steady CELLS_A_SIDE RANKS" >&2
  exit 2
fi
mode=$1 n=$2 ranks=$3
root=$(realpath "$(dirname "$0")/..")
build=$(realpath "${BUILD:-$root/build}")
rm -rf "$build/openfoam/$mode"
mkdir -p "$build/openfoam/$mode"/{0,constant,system}
cd "$build/openfoam/$mode"
export WM_PROJECT_DIR=${WM_PROJECT_DIR:-/usr/share/openfoam} OMP_NUM_THREADS=1

# write FILE CLASS TEXT
write() {
  echo "FoamFile { version 2.0; format ascii; class $2; object $(basename "$1"); } $3" >"$1"
}

step=$(awk "BEGIN { print 0.5 / $n }")
if [[ $mode == transient ]]; then
  solver=icoFoam ddt=backward convection="Gauss linear" steps="deltaT $step; endTime $(awk "BEGIN { print 20 * $step }");"
  tolerances="p { solver GAMG; smoother DIC; tolerance 1e-6; relTol 0.05; } pFinal { \$p; relTol 0; }
              U { solver smoothSolver; smoother symGaussSeidel; tolerance 1e-5; }"
else
  solver=simpleFoam ddt=steadyState convection="bounded Gauss linear" steps="deltaT 1; endTime 5000;"
  tolerances="p { solver GAMG; smoother DIC; relTol 0.1; tolerance 0; }
              U { solver smoothSolver; smoother symGaussSeidel; relTol 0.1; tolerance 0; }"
fi

write system/blockMeshDict dictionary "
  vertices ((0 0 0) (1 0 0) (1 1 0) (0 1 0) (0 0 1) (1 0 1) (1 1 1) (0 1 1));
  blocks (hex (0 1 2 3 4 5 6 7) ($n $n $n) simpleGrading (1 1 1));
  defaultPatch { name walls; type wall; } boundary (lid { type wall; faces ((2 3 7 6)); });"
write system/controlDict dictionary "startTime 0; $steps writeControl timeStep; writeInterval 100000; writeFormat binary;
  functions { probes { type probes; libs (sampling); fields (U); probeLocations ((0.5 0.15 0.5));
                       interpolationScheme cellPoint; } } writePrecision 9;"
write system/decomposeParDict dictionary "numberOfSubdomains $ranks; method simple; coeffs { n (1 1 $ranks); }"
write system/fvSchemes dictionary "ddtSchemes { default $ddt; } gradSchemes { default Gauss linear; }
  divSchemes { default Gauss linear; div(phi,U) $convection; } laplacianSchemes { default Gauss linear orthogonal; }
  interpolationSchemes { default linear; } snGradSchemes { default orthogonal; }"
write system/fvSolution dictionary "solvers { $tolerances } PISO { nCorrectors 2; pRefCell 0; pRefValue 0; }
  SIMPLE { consistent yes; pRefCell 0; pRefValue 0; residualControl { p 1e-6; U 1e-6; } }
  relaxationFactors { equations { U 0.95; } }"
write constant/transportProperties dictionary "transportModel Newtonian; nu 1e-3;"
write constant/turbulenceProperties dictionary "simulationType laminar;"
write 0/U volVectorField "dimensions [0 1 -1 0 0 0 0]; internalField uniform (0 0 0);
  boundaryField { lid { type fixedValue; value uniform (1 0 0); } walls { type noSlip; } }"
write 0/p volScalarField "dimensions [0 2 -2 0 0 0 0]; internalField uniform 0;
  boundaryField { \".*\" { type zeroGradient; } }"

sed "s/N: 100/N: $n/" "$root/examples/cube_cavity.yaml" >case.yaml
[[ $mode == transient ]] || sed -i 's/^time: .*/time: steady/' case.yaml
mpirun -n "$ranks" "$build/bin/cellstride" run case.yaml --device cpu --overwrite >cellstride.log
python3 -c "import json; s = json.load(open('results/summary.json'))
print(f'Cellstride: {s[\"steps\"]} steps, {1e3 * s[\"seconds_per_step\"]:.0f} ms each')"

blockMesh >foam.log
parallel=()
if ((ranks > 1)); then
  decomposePar -force >>foam.log
  parallel=(-parallel)
fi
mpirun -n "$ranks" "$solver" "${parallel[@]}" >>foam.log
awk -v solver="$solver" '/^ExecutionTime/ { if (++n == 5) fifth = $3; last = $3 }
  END { printf "%s: %d steps, %.0f ms each\n", solver, n, 1e3 * (last - fifth) / (n - 5) }' foam.log
