"""Reads the pieces of a pre-broken .glb."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TYPES = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}


@dataclass
class Piece:
    """Each array has a row for each triangle."""

    corners: Floats
    uvs: Floats
    normals: Floats
    is_inside: NDArray[np.bool_]
    centre: Floats
    extras: dict[str, Any]


def read(path: Path) -> list[Piece]:
    data = path.read_bytes()
    length = int.from_bytes(data[12:16], "little")
    root, buffer = json.loads(data[20 : 20 + length]), data[28 + length :]

    def array(index: int) -> Floats:
        accessor = root["accessors"][index]
        start = root["bufferViews"][accessor["bufferView"]]["byteOffset"] + accessor["byteOffset"]
        width = WIDTHS[accessor["type"]]
        values = np.frombuffer(buffer, TYPES[accessor["componentType"]], accessor["count"] * width, start)
        return values.reshape(-1, width).astype(np.float64)

    def piece(node: dict[str, Any]) -> Piece:
        centre, columns = np.array(node.get("translation", [0.0] * 3)), []
        for primitive in root["meshes"][node["mesh"]]["primitives"]:
            indices, attributes = array(primitive["indices"]).astype(int).reshape(-1, 3), primitive["attributes"]
            corners, normals = array(attributes["POSITION"])[indices] + centre, array(attributes["NORMAL"])[indices]
            uvs = array(attributes["TEXCOORD_0"])[indices] if "TEXCOORD_0" in attributes else corners[..., :2] * 0
            is_inside = root["materials"][primitive["material"]].get("name") == "inside"
            columns.append((corners, uvs, normals, np.full(len(indices), is_inside)))
        corners, uvs, normals, inside = (np.concatenate(column) for column in zip(*columns, strict=True))
        return Piece(corners, uvs, normals, inside, centre, node["extras"])

    return [piece(node) for node in root["nodes"] if node["name"].startswith("piece.")]
