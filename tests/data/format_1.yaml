# format_1.bin is the checkpoint that this case wrote in format 1. Every later version must continue from it.
mesh: {box: {max: [1, 1], cells: [4, 3]}}
fluid: {viscosity: 0.01}
gravity: [0, -1]
scalars: {T: {diffusivity: 0.01, expansion: 1}}
boundaries: {ymax: {type: wall, velocity: [1, 0], T: 1}, "*": wall}
time: {step: 0.05, steps: 5}
output: {fields: false}
