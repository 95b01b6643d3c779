//! What a game keeps besides its world. It lives in the world's host state, so that snapshots,
//! hashes and replays cover it.

use flinders::{ColliderId, LaunchId, ObjectId};

use super::figure::Figure;

const VERSION: u64 = 1;

#[derive(Clone, Default)]
pub(super) struct State {
    pub props: Vec<PropState>,
    /// How many times each trigger has been due.
    pub fired: Vec<u64>,
    pub emitters: Vec<Emitter>,
    pub figure: Option<Figure>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct PropState {
    /// `None` once it has gone.
    pub id: Option<ObjectId>,
    pub collider: Option<ColliderId>,
    pub damage: u32,
    /// Whether the player touched it, and stood on it, in the last step.
    pub contact: [bool; 2],
    /// It is to shatter, and waits for room in the pool.
    pub is_doomed: bool,
}

/// An effect that has to be moved or stopped.
#[derive(Clone, Copy)]
pub(super) struct Emitter {
    pub launch: LaunchId,
    pub follows: Option<usize>,
    pub stop_ms: u64,
}

impl State {
    /// Little-endian words: the version, the three lengths, the three lists, and any figure.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let header = [VERSION, self.props.len() as u64, self.fired.len() as u64, self.emitters.len() as u64];
        let props = self.props.iter().flat_map(|prop| {
            let flags = u64::from(prop.contact[0]) | u64::from(prop.contact[1]) << 1 | u64::from(prop.is_doomed) << 2;
            let (id, collider) = (prop.id.map_or(0, ObjectId::to_bits), prop.collider.map_or(0, ColliderId::to_bits));
            [id, collider, flags << 32 | u64::from(prop.damage)]
        });
        let emitters = self.emitters.iter().flat_map(|emitter| {
            [emitter.launch.to_bits(), emitter.follows.map_or(0, |index| index as u64 + 1), emitter.stop_ms]
        });
        let figure = self.figure.iter().flat_map(|figure| {
            [figure.collider.to_bits()].into_iter().chain(figure.feet.map(|at| at.to_bits().into()))
        });
        let words = header.into_iter().chain(props).chain(self.fired.iter().copied()).chain(emitters).chain(figure);
        words.flat_map(u64::to_le_bytes).collect()
    }

    /// For a scene with so many objects and triggers. An object that the bytes lack has gone.
    pub(super) fn from_bytes(bytes: &[u8], props: usize, triggers: usize) -> Self {
        let mut state = Self::parse(bytes).unwrap_or_default();
        state.props.resize(props, PropState::default());
        state.fired.resize(triggers, 0);
        state.emitters.retain(|emitter| emitter.follows.is_none_or(|index| index < props));
        state
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes));
        let (&[VERSION, props, triggers, emitters], rest) = words.split_first_chunk()? else { return None };
        let (props, rest) = rest.split_at_checked(usize::try_from(props).ok()?.checked_mul(3)?)?;
        let (fired, rest) = rest.split_at_checked(triggers.try_into().ok()?)?;
        let (emitters, figure) = rest.split_at_checked(usize::try_from(emitters).ok()?.checked_mul(3)?)?;
        let figure = figure.first_chunk().map(|&[collider, x, y, z]| Figure {
            collider: ColliderId::from_bits(collider),
            feet: [x, y, z].map(|bits| f32::from_bits(bits as u32)),
        });
        let prop = |&[id, collider, word]: &[u64; 3]| PropState {
            id: (id != 0).then_some(ObjectId::from_bits(id)),
            collider: (collider != 0).then_some(ColliderId::from_bits(collider)),
            damage: word as u32,
            contact: [word >> 32 & 1 != 0, word >> 33 & 1 != 0],
            is_doomed: word >> 34 & 1 != 0,
        };
        let emitter = |&[launch, follows, stop_ms]: &[u64; 3]| Emitter {
            launch: LaunchId::from_bits(launch),
            follows: follows.checked_sub(1).and_then(|index| index.try_into().ok()),
            stop_ms,
        };
        Some(Self {
            props: props.as_chunks().0.iter().map(prop).collect(),
            fired: fired.to_vec(),
            figure,
            emitters: emitters.as_chunks().0.iter().map(emitter).collect(),
        })
    }
}
