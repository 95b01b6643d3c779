//! The dust of a break. It follows from its pieces' ages, so it is only drawn, and takes no room in the pool.

use alloc::vec::Vec;

use flinders_math::{ONE, Stream};

use crate::geometry::Bounds;
use crate::space::to_floats;
use crate::{Blend, DrawList, DrawSprite, Flight, Sprite, Texture};

/// As many puffs as a break of stone has, if it has the pieces.
const PUFFS: f32 = 20.0;
/// A piece that a structure frees has the chance of one that it would have among this many.
const LOOSED_AMONG: f64 = 70.0;
/// The longest that a puff lasts.
const SECONDS: f64 = 1.5;
const SIDE: i64 = 32;

/// Not a flight's, nor an object's.
const DUST: u64 = 1 << 62;

/// A soft, lumpy white ball.
pub(crate) fn puff() -> Option<Sprite> {
    const LUMPS: [[i64; 3]; 5] = [[0, 0, 25], [-11, 7, 16], [12, 9, 15], [9, -12, 15], [-10, -11, 14]];
    let texel = |index: i64| {
        let [x, y] = [index % SIDE, index / SIDE].map(|at| 2 * at + 1 - SIDE);
        let lump = |[across, down, radius]: [i64; 3]| {
            let left = (255 - 255 * ((x - across).pow(2) + (y - down).pow(2)) / radius.pow(2)).max(0);
            left * left / 400
        };
        let light = (232 - y * 3 / 4) as u8;
        [light, light, light, LUMPS.into_iter().map(lump).sum::<i64>().min(255) as u8]
    };
    Texture::new(SIDE as u32, SIDE as u32, Vec::from_iter((0..SIDE * SIDE).flat_map(texel))).ok().map(Sprite::new)
}

fn random(stream: &mut Stream) -> f64 {
    f64::from(stream.next_u32()) / 4_294_967_296.0
}

impl Flight<'_> {
    /// The stream of its puff, if it is a piece that has one and that is not yet over.
    #[inline]
    pub(crate) fn dust(&self) -> Option<Stream> {
        let (broken, (fracture, piece)) = (self.launch.as_break()?, self.piece()?);
        fracture.puff().filter(|_| self.age() < SECONDS)?;
        let mut stream = self.stream().branch(DUST);
        let among = if broken.home.is_some() { LOOSED_AMONG } else { fracture.pieces().len() as f64 };
        (random(&mut stream) * among < f64::from(PUFFS * fracture.substance(piece).dust)).then_some(stream)
    }

    /// The puff that a piece left where it was in its model, if it left one.
    #[inline]
    pub(crate) fn draw_dust(&self, list: &mut DrawList) -> Option<()> {
        let (stream, broken, (fracture, piece)) = (&mut self.dust()?, self.launch.as_break()?, self.piece()?);
        // A group that falls as one has not yet broken.
        self.record.body().is_none_or(|slot| !self.flights.pool.bodies.is_bound(slot)).then_some(())?;
        let (sprite, substance) = (fracture.puff()?, fracture.substance(piece));
        let share =
            Some(self.age() / (SECONDS * (0.6 + 0.4 * random(stream)))).filter(|&share| share > 0.0 && share < 1.0)?;

        // It bursts out, and then hangs.
        let left = 1.0 - share;
        let spread = 1.0 - left * left * left * left;
        // A structure's piece may fall far before it breaks, so its dust goes with it.
        let (centre, size) = match broken.home {
            Some(_) => (self.entry.motion.position.into(), piece.body.radius),
            None => (broken.centre_of(self.record.part), (Bounds::of_mesh(fracture.source()).diagonal() / 8) as i32),
        };
        let size = broken.distortion.length(size) as f64;
        let away = to_floats((centre - broken.middle).try_normalize().unwrap_or_default() + stream.direction());
        let mut point = [0, 1, 2].map(|axis| centre[axis] as f64 + away[axis] / ONE as f64 * size * 1.3 * spread);
        point[1] += size * 0.6 * share;
        let space = &self.context.settings.space;
        let half_size = space.host_length(size * (0.5 + 1.3 * spread) * (0.7 + 0.6 * random(stream)));
        let [red, green, blue] = substance.dust_colour.map(|level| f32::from(level) / 255.0);
        let alpha = (0.55 * left * left * (share * 25.0).min(1.0)) as f32;
        let puff = DrawSprite::new(sprite, space.host_point_precise(point).map(|at| at as f32), [half_size; 2]);
        let puff = puff.roll(((random(stream) - 0.5) * (1.0 + share)) as f32).tint([red, green, blue, alpha]);
        list.sprites.push(puff.blend(Blend::Alpha).identity(self.id().0 | DUST).tag(self.tag()));
        Some(())
    }
}
