//! The commands, as chains of the few stages that they share.

use core::array::from_fn;

use super::command::Operation;
use super::{Gte, GteCommand};

type Sums = [i64; 3];

struct Pipeline<'a> {
    gte: &'a mut Gte,
    shift: u32,
    least_ir: i16,
}

/// What follows the colour matrix.
#[derive(Clone, Copy)]
enum Finish {
    Plain,
    Tint,
    TintAndFog,
}

pub(super) fn run(gte: &mut Gte, command: GteCommand) {
    let mut pipeline = Pipeline { gte, shift: command.shift(), least_ir: command.least_ir() };
    let ir = pipeline.gte.ir.map(i64::from);
    match command.operation {
        Operation::Rtps => pipeline.project(1),
        Operation::Rtpt => pipeline.project(3),
        Operation::Nclip => pipeline.signed_area(),
        Operation::Avsz3 => pipeline.average_depth(pipeline.gte.z_scale3, 1),
        Operation::Avsz4 => pipeline.average_depth(pipeline.gte.z_scale4, 0),
        Operation::Mvmva => pipeline.transform_selected(command.selectors()),
        Operation::Sqr => pipeline.store(ir.map(|component| component * component)),
        Operation::Op => pipeline.cross_product(ir),
        Operation::Ncs => pipeline.light(1, Finish::Plain),
        Operation::Nct => pipeline.light(3, Finish::Plain),
        Operation::Nccs => pipeline.light(1, Finish::Tint),
        Operation::Ncct => pipeline.light(3, Finish::Tint),
        Operation::Ncds => pipeline.light(1, Finish::TintAndFog),
        Operation::Ncdt => pipeline.light(3, Finish::TintAndFog),
        Operation::Cc => pipeline.colour_light(Finish::Tint),
        Operation::Cdp => pipeline.colour_light(Finish::TintAndFog),
        Operation::Dcpl => pipeline.fog(pipeline.tinted()),
        Operation::Intpl => pipeline.fog(ir.map(|component| component << 12)),
        Operation::Dpcs => pipeline.fog(widen(pipeline.gte.colour)),
        Operation::Dpct => (0..3).for_each(|_| pipeline.fog(widen(pipeline.gte.colours[0]))),
        Operation::Gpf => pipeline.interpolate([0; 3], pipeline.gte.ir),
        Operation::Gpl => {
            pipeline.interpolate(pipeline.gte.mac.map(|mac| i64::from(mac) << command.shift()), pipeline.gte.ir);
        }
    }
}

fn widen(colour: [u8; 4]) -> Sums {
    from_fn(|lane| i64::from(colour[lane]) << 16)
}

pub(super) fn push<T: Copy, const N: usize>(queue: &mut [T; N], newest: T) {
    queue.copy_within(1.., 0);
    queue[N - 1] = newest;
}

impl Pipeline<'_> {
    /// What MAC holds of a sum.
    fn narrow(&mut self, lane: usize, sum: i64) -> i32 {
        (self.gte.flag.accumulate(lane, sum) >> self.shift) as i32
    }

    fn store_lane(&mut self, lane: usize, sum: i64) {
        self.gte.mac[lane] = self.narrow(lane, sum);
        self.gte.ir[lane] = self.gte.flag.ir(lane, self.gte.mac[lane], self.least_ir);
    }

    fn store(&mut self, sums: Sums) {
        (0..3).for_each(|lane| self.store_lane(lane, sums[lane]));
    }

    #[inline(always)]
    fn multiply(&mut self, matrix: [[i16; 3]; 3], vector: [i16; 3], offset: [i32; 3]) -> Sums {
        // Three products add less than 2^32, so only an offset near its limit can fill 44 bits.
        if offset.iter().any(|offset| offset.unsigned_abs() > 1 << 30) {
            return self.multiply_wrapping(matrix, vector, offset);
        }
        let term = |lane: usize, column: usize| i64::from(matrix[lane][column]) * i64::from(vector[column]);
        let sum = |lane: usize| (i64::from(offset[lane]) << 12) + term(lane, 0) + term(lane, 1) + term(lane, 2);
        [sum(0), sum(1), sum(2)]
    }

    /// The accumulator wraps, and is checked, after each term.
    #[cold]
    fn multiply_wrapping(&mut self, matrix: [[i16; 3]; 3], vector: [i16; 3], offset: [i32; 3]) -> Sums {
        from_fn(|lane| {
            (0..3).fold(i64::from(offset[lane]) << 12, |sum, column| {
                self.gte.flag.accumulate(lane, sum + i64::from(matrix[lane][column]) * i64::from(vector[column]))
            })
        })
    }

    fn transform(&mut self, matrix: [[i16; 3]; 3], vector: [i16; 3], offset: [i32; 3]) {
        let sums = self.multiply(matrix, vector, offset);
        self.store(sums);
    }

    fn transform_selected(&mut self, [matrix, vector, offset]: [usize; 3]) {
        let gte = &*self.gte;
        let red = i16::from(gte.colour[0]) << 4;
        let faulty = [[-red, red, gte.ir0], [gte.rotation[0][2]; 3], [gte.rotation[1][1]; 3]];
        let matrix = [gte.rotation, gte.light_directions, gte.light_colours, faulty][matrix];
        let [x, y, z] = gte.vectors.get(vector).copied().unwrap_or(gte.ir);
        match offset {
            0 => self.transform(matrix, [x, y, z], gte.translation),
            1 => self.transform(matrix, [x, y, z], gte.background_colour),
            2 => {
                // The far colour and the first column reach the flags, and are then lost.
                let lost = self.multiply(matrix, [x, 0, 0], self.gte.far_colour);
                self.saturate_signed(lost);
                self.transform(matrix, [0, y, z], [0; 3]);
            }
            _ => self.transform(matrix, [x, y, z], [0; 3]),
        }
    }

    /// An intermediate IR, which ignores `lm`.
    fn saturate_signed(&mut self, sums: Sums) -> [i16; 3] {
        from_fn(|lane| {
            let value = self.narrow(lane, sums[lane]);
            self.gte.flag.ir(lane, value, i16::MIN)
        })
    }

    fn project(&mut self, count: usize) {
        let mut scale = 0;
        for index in 0..count {
            scale = self.project_vertex(self.gte.vectors[index]);
        }
        let gte = &mut *self.gte;
        let cue = gte.flag.scalar(scale * i64::from(gte.depth_cue_slope) + i64::from(gte.depth_cue_offset));
        (gte.mac0, gte.ir0) = (cue as i32, gte.flag.ir0(cue >> 12));
    }

    /// Gives the perspective scale.
    fn project_vertex(&mut self, vertex: [i16; 3]) -> i64 {
        let [x, y, z] = self.multiply(self.gte.rotation, vertex, self.gte.translation);
        self.store_lane(0, x);
        self.store_lane(1, y);
        let gte = &mut *self.gte;
        gte.mac[2] = (z >> self.shift) as i32;
        gte.ir[2] = gte.mac[2].clamp(self.least_ir.into(), i16::MAX.into()) as i16;
        // IR3's flag follows the depth, whatever `sf` and `lm` say.
        gte.flag.ir(2, (z >> 12) as i32, i16::MIN);
        let depth = gte.flag.depth(z >> 12);
        push(&mut gte.screen_z, depth);
        let scale = gte.flag.quotient(Gte::divide(gte.projection_distance, depth));
        let point = from_fn(|lane| {
            let sum = gte.flag.scalar(scale * i64::from(gte.ir[lane]) + i64::from(gte.screen_offset[lane]));
            gte.flag.screen(lane, sum >> 16)
        });
        push(&mut gte.screen_xy, point);
        scale
    }

    fn signed_area(&mut self) {
        let [[x0, y0], [x1, y1], [x2, y2]] = self.gte.screen_xy.map(|point| point.map(i64::from));
        self.gte.mac0 = self.gte.flag.scalar(x0 * (y1 - y2) + x1 * (y2 - y0) + x2 * (y0 - y1)) as i32;
    }

    fn average_depth(&mut self, scale: i16, oldest: usize) {
        let gte = &mut *self.gte;
        let total: i64 = gte.screen_z[oldest..].iter().copied().map(i64::from).sum();
        let sum = gte.flag.scalar(total * i64::from(scale));
        (gte.mac0, gte.ordering_z) = (sum as i32, gte.flag.depth(sum >> 12));
    }

    fn cross_product(&mut self, [x, y, z]: Sums) {
        let [a, b, c]: Sums = from_fn(|lane| self.gte.rotation[lane][lane].into());
        self.store([b * z - c * y, c * x - a * z, a * y - b * x]);
    }

    fn light(&mut self, count: usize, finish: Finish) {
        for index in 0..count {
            self.transform(self.gte.light_directions, self.gte.vectors[index], [0; 3]);
            self.colour_light(finish);
        }
    }

    fn colour_light(&mut self, finish: Finish) {
        self.transform(self.gte.light_colours, self.gte.ir, self.gte.background_colour);
        match finish {
            Finish::Plain => self.push_colour(),
            Finish::Tint => self.interpolate(self.tinted(), [0; 3]),
            Finish::TintAndFog => self.fog(self.tinted()),
        }
    }

    fn tinted(&self) -> Sums {
        from_fn(|lane| (i64::from(self.gte.colour[lane]) * i64::from(self.gte.ir[lane])) << 4)
    }

    fn fog(&mut self, near: Sums) {
        let far = self.gte.far_colour;
        let towards = self.saturate_signed(from_fn(|lane| (i64::from(far[lane]) << 12) - near[lane]));
        self.interpolate(near, towards);
    }

    fn interpolate(&mut self, base: Sums, direction: [i16; 3]) {
        let factor = i64::from(self.gte.ir0);
        self.store(from_fn(|lane| base[lane] + i64::from(direction[lane]) * factor));
        self.push_colour();
    }

    fn push_colour(&mut self) {
        let gte = &mut *self.gte;
        let [red, green, blue] = from_fn(|lane| gte.flag.colour(lane, gte.mac[lane] >> 4));
        push(&mut gte.colours, [red, green, blue, gte.colour[3]]);
    }
}
