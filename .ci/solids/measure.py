"""Measures solid pieces against their models, with libigl's winding numbers and distances.

Usage: measure.py WHOLE PIECES...

Each is a folder that `flinders prebreak` wrote. In WHOLE each model is one piece with no thickness.
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import glb
import igl
import numpy as np
from glb import Floats, Piece
from numpy.typing import NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

SAMPLES = 3000
# Models that are mostly leaves, signs or open scenery. In any other, sheets may hold a tenth of the volume.
OF_SHEETS = {"tree", "negative-scale", "track-corner"}
# The most triangles for each piece, beyond twice the model's own. A hollow one has two walls, and
# parts that break by themselves have the faces where they touch.
TRIANGLES = {"plain": 67, "pottery": 180}
OTHER_TRIANGLES = 90


def indexed(corners: Floats) -> tuple[Floats, NDArray[np.int64]]:
    points, numbers = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    return points, numbers.reshape(-1, 3).astype(np.int64)


def winding(corners: Floats, points: Floats) -> Floats:
    return np.asarray(igl.winding_number(*indexed(corners), points)).reshape(-1)


def outwards(corners: Floats) -> Floats:
    return np.asarray(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), dtype=np.float64)


def volumes(piece: Piece) -> Floats:
    return np.asarray(np.linalg.det(piece.corners - piece.centre) / 6)


def is_closed(piece: Piece) -> bool:
    _, triangles = indexed(piece.corners)
    starts, ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    return bool(np.array_equal(np.sort(starts << 32 | ends), np.sort(ends << 32 | starts)))


def part_count(piece: Piece) -> int:
    """A cavity is no part, nor is a speck left by rounding."""
    points, triangles = indexed(piece.corners)
    edges = (triangles.ravel(), np.roll(triangles, 1, axis=1).ravel())
    _, parts = connected_components(coo_matrix((np.ones(triangles.size), edges), (len(points),) * 2), directed=False)
    sizes = np.bincount(parts[triangles[:, 0]], volumes(piece))
    return int((sizes > sizes.max() * 1e-8).sum())


def is_seen(model: Piece, point: Floats) -> bool:
    """Whether any of 26 rays from a point gets out of the model."""
    start, first, second = point - model.corners[:, 0], *(model.corners[:, at] - model.corners[:, 0] for at in (1, 2))
    across = np.cross(start, first)
    for way in product((-1.0, 0.01, 1.02), repeat=3):
        normal = np.cross(way, second)
        with np.errstate(divide="ignore", invalid="ignore"):
            u, v, t = np.stack([(start * normal).sum(1), across @ way, (second * across).sum(1)]) / (
                first * normal
            ).sum(1)
            if not ((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0)).any():
                return True
    return False


def filling(model: Piece, pieces: list[Piece], path: Path, random: np.random.Generator) -> Iterator[str]:
    solids = [piece for piece in pieces if piece.extras["solid"]]
    sheets = [piece.corners[~piece.is_inside] for piece in pieces if not piece.extras["solid"]]
    least, greatest = model.corners.min(axis=(0, 1)), model.corners.max(axis=(0, 1))
    points = random.uniform(least, greatest, (SAMPLES * 4, 3))
    whole = winding(model.corners, points)
    turns = np.abs(whole - winding(np.concatenate(sheets), points) if sheets else whole)
    held = 1 - (turns > 0.5).sum() / max((np.abs(whole) > 0.5).sum(), 1)
    if held > 0.1 and (np.abs(whole) > 0.9).sum() >= 20 and path.parent.name not in OF_SHEETS:
        yield f"sheets hold {held:.1%} of the volume"
    counts = np.zeros(len(points))
    for piece in solids:
        near = ((points >= piece.corners.min(axis=(0, 1))) & (points <= piece.corners.max(axis=(0, 1)))).all(axis=1)
        if near.any():
            counts[near] += np.abs(np.round(winding(piece.corners, points[near])))
    inside = turns > 0.5
    # A flat model has no volume to miss, and an open one has little that is beyond doubt.
    if (turns > 0.9).sum() < 20:
        return
    filled, twice = (counts[inside] > 0).mean(), (counts > 1).sum() / inside.sum()
    print(f" filled {filled:.1%}, twice {twice:.1%}", end="")
    if filled <= 0.95 and "pottery" not in path.parts:
        yield f"only {filled:.1%} is filled"
    if twice >= 0.01:
        yield f"{twice:.1%} is filled twice"
    if (added := (counts[np.maximum(turns, np.abs(whole)) < 0.1] > 0).sum() / inside.sum()) > 0.05:
        yield f"{added:.1%} is added"


def look(model: Piece, pieces: list[Piece], random: np.random.Generator) -> Iterator[str]:
    """Where the model can be seen there is a piece, with the same texture coordinates and normal."""
    out = outwards(model.corners)
    areas, size = np.linalg.norm(out, axis=1), np.linalg.norm(np.ptp(model.corners.reshape(-1, 3), axis=0))
    chosen, weights = random.choice(len(areas), SAMPLES, p=areas / areas.sum()), random.dirichlet([1] * 3, SAMPLES)
    points = np.einsum("nc,nck->nk", weights, model.corners[chosen])
    step = out[chosen] / areas[chosen, None] * size / 2000
    shown = np.abs(winding(model.corners, points + step)) < 0.1
    if not shown.any():
        return

    corners, uvs, normals = (
        np.concatenate([getattr(piece, name)[~piece.is_inside] for piece in pieces])
        for name in ("corners", "uvs", "normals")
    )
    has_area = np.linalg.norm(outwards(corners), axis=1) > size**2 * 1e-12
    corners, uvs, normals = corners[has_area], uvs[has_area], normals[has_area]
    _, found, nearest = igl.point_mesh_squared_distance(points + step / 50, *indexed(corners))
    shares = igl.barycentric_coordinates(nearest, *(np.ascontiguousarray(corners[found, at]) for at in range(3)))

    def both(whole: Floats, cut: Floats) -> tuple[Floats, Floats]:
        return np.einsum("nc,nck->nk", weights, whole[chosen]), np.einsum("nc,nck->nk", shares, cut[found])

    (uv, cut_uv), (normal, cut_normal) = both(model.uvs, uvs), both(model.normals, normals)
    cosines = (normal * cut_normal).sum(axis=1) / np.linalg.norm(normal, axis=1) / np.linalg.norm(cut_normal, axis=1)
    # The seams of a compressed model are closed by moving their points.
    is_there = np.linalg.norm(nearest - points, axis=1) < size / 1000
    is_alike = is_there & (np.abs(uv - cut_uv).max(axis=1) < 0.002) & (np.abs(cosines) > 0.995)
    for index in np.flatnonzero(shown & ~is_alike):
        shown[index] = is_seen(model, points[index] + step[index])
    print(f" alike {is_alike[shown].mean():.1%}", end="")
    # Where two faces of a model lie on each other, either may show.
    if is_there[shown].mean() < 0.995 or is_alike[shown].mean() < 0.97:
        yield f"{is_there[shown].mean():.1%} of the surface is there, and {is_alike[shown].mean():.1%} looks the same"


def faults(model: Piece, pieces: list[Piece], path: Path) -> Iterator[str]:
    random, solids = np.random.default_rng(0), [piece for piece in pieces if piece.extras["solid"]]
    each = (sum(len(piece.corners) for piece in pieces) - 2 * len(model.corners)) / len(pieces)
    print(f" {len(solids)} of {len(pieces)} solid, {each:.0f} more triangles each", end="")
    if each > TRIANGLES.get(path.parts[0], OTHER_TRIANGLES):
        yield "there are too many triangles"
    for what, holds in [
        ("are open", is_closed),
        ("are in several parts", lambda piece: part_count(piece) == 1),
        ("have another volume than they say", lambda it: abs(volumes(it).sum() / it.extras["volume"] - 1) < 0.01),
    ]:
        if count := sum(not holds(piece) for piece in solids):
            yield f"{count} pieces {what}"
    yield from filling(model, pieces, path, random)
    yield from look(model, pieces, random)


def main(whole: Path, *folders: Path) -> int:
    status = 0
    for folder in folders:
        for path in sorted(folder.rglob("*.glb")):
            print(f"{path.relative_to(folder.parent)}:", end="")
            model = glb.read(whole / path.relative_to(folder))[0]
            found = list(faults(model, glb.read(path), path.relative_to(folder.parent)))
            print("".join(f"\n  error: {fault}" for fault in found))
            status |= bool(found)
    return status


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
