//! The pieces as convex hulls in Box3D, with its default settings and the four substeps that it recommends.

#![allow(unsafe_code, reason = "Box3D is a C library")]

use anyhow::{Result, ensure};
use boxddd_sys::ffi::*;
use flinders::Mesh;

use super::scene::Throw;
use super::{Peer, Pose};
use crate::debris::{FRICTION, GRAVITY, RESTITUTION, STEP_SECONDS};

/// About as many as ours have. More would slow it.
const MOST_VERTICES: i32 = 16;

pub struct Box3d {
    world: b3WorldId,
    ground: *mut b3MeshData,
    hulls: Vec<*mut b3HullData>,
    bodies: Vec<b3BodyId>,
    surface: b3ShapeDef,
}

fn vector([x, y, z]: [f32; 3]) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

impl Peer for Box3d {
    const NAME: &str = "Box3D";

    fn new(ground: &Mesh, hulls: &[Vec<[f32; 3]>]) -> Result<Self> {
        let mut vertices: Vec<_> = ground.vertices().map(|vertex| vector(vertex.position)).collect();
        let mut indices: Vec<_> = ground.triangles().as_flattened().iter().map(|&index| index as i32).collect();
        let def = b3MeshDef {
            vertices: vertices.as_mut_ptr(),
            indices: indices.as_mut_ptr(),
            materialIndices: std::ptr::null_mut(),
            weldTolerance: 0.001,
            vertexCount: vertices.len() as i32,
            triangleCount: indices.len() as i32 / 3,
            weldVertices: true,
            useMedianSplit: false,
            identifyEdges: true,
        };
        // SAFETY: each list is as long as its count, and is copied by the call that is given it.
        unsafe {
            let hull =
                |points: &Vec<[f32; 3]>| b3CreateHull(points.as_ptr().cast(), points.len() as i32, MOST_VERTICES);
            let mut surface = b3DefaultShapeDef();
            (surface.baseMaterial.friction, surface.baseMaterial.restitution) = (FRICTION, RESTITUTION);
            let world = b3CreateWorld(&b3WorldDef { gravity: vector([0.0, -GRAVITY, 0.0]), ..b3DefaultWorldDef() });
            let (ground, hulls): (_, Vec<_>) =
                (b3CreateMesh(&def, std::ptr::null_mut(), 0), hulls.iter().map(hull).collect());
            ensure!(!ground.is_null() && hulls.iter().all(|hull| !hull.is_null()), "Box3D refused a shape");
            b3CreateMeshShape(b3CreateBody(world, &b3DefaultBodyDef()), &surface, ground, vector([1.0; 3]));
            Ok(Self { world, ground, hulls, bodies: Vec::new(), surface })
        }
    }

    fn throw(&mut self, throw: &Throw, density: f32) {
        // SAFETY: the world and the hull live as long as `self`.
        unsafe {
            let def = b3BodyDef {
                type_: b3BodyType_b3_dynamicBody,
                position: vector(throw.position),
                linearVelocity: vector(throw.velocity),
                angularVelocity: vector(throw.spin),
                ..b3DefaultBodyDef()
            };
            let body = b3CreateBody(self.world, &def);
            b3CreateHullShape(body, &b3ShapeDef { density, ..self.surface }, self.hulls[throw.shape]);
            self.bodies.push(body);
        }
    }

    fn step(&mut self) {
        // SAFETY: the world lives as long as `self`.
        unsafe { b3World_Step(self.world, STEP_SECONDS, 4) }
    }

    fn poses(&self) -> Vec<Pose> {
        let pose = |&body: &b3BodyId| {
            // SAFETY: no body is ever destroyed before the world.
            let (b3Transform { p, q }, is_awake) = unsafe { (b3Body_GetTransform(body), b3Body_IsAwake(body)) };
            Pose { position: [p.x, p.y, p.z], rotation: [q.v.x, q.v.y, q.v.z, q.s], is_awake }
        };
        self.bodies.iter().map(pose).collect()
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: each was made by `new`, and the world goes before what it refers to.
        unsafe {
            b3DestroyWorld(self.world);
            b3DestroyMesh(self.ground);
            self.hulls.iter().for_each(|&hull| b3DestroyHull(hull));
        }
    }
}
