"""Cuts a closed mesh into Voronoi cells with Manifold, once for each line of JSON on standard input.

A line has `points`, `triangles` and `seeds`. The answer has the `seconds`, and the pieces' `volume` and `triangles`.
"""

import json
import sys
import time

import numpy as np
from manifold3d import Manifold, Mesh


def cell(seeds: np.ndarray, own: int, box: Manifold) -> Manifold:
    for other in np.argsort(np.linalg.norm(seeds - seeds[own], axis=1))[1:]:
        normal = (seeds[own] - seeds[other]) / np.linalg.norm(seeds[own] - seeds[other])
        box = box.trim_by_plane(tuple(normal), float(normal @ (seeds[own] + seeds[other]) / 2))
    return Manifold.hull_points(np.asarray(box.to_mesh().vert_properties, dtype=np.float64))


for line in sys.stdin:
    job = json.loads(line)
    points, seeds = np.array(job["points"], dtype=np.float32), np.array(job["seeds"])
    # Neither uniting the parts nor making the cells is timed.
    parts = Manifold(Mesh(points, np.array(job["triangles"], dtype=np.uint32))).decompose()
    whole = sum(parts[1:], parts[0])
    box = Manifold.cube((4 * float(np.abs(points).max()),) * 3, center=True)
    cells = [cell(seeds, own, box) for own in range(len(seeds))]
    assert whole.volume() > 0
    assert all(each.volume() > 0 for each in cells)

    start = time.perf_counter()
    pieces = [whole ^ each for each in cells]
    triangles = sum(len(piece.to_mesh().tri_verts) for piece in pieces)
    seconds = time.perf_counter() - start
    volume = sum(piece.volume() for piece in pieces)
    print(json.dumps({"seconds": seconds, "volume": volume, "triangles": triangles}), flush=True)
