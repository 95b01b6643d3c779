/// A 32-bit linear congruential generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Generator {
    multiplier: u32,
    increment: u32,
    state: u32,
}

crate::digest!(Generator { multiplier, increment, state });

impl Generator {
    /// The generator whose next state is `state * multiplier + increment`.
    pub const fn new(multiplier: u32, increment: u32, state: u32) -> Self {
        Self { multiplier, increment, state }
    }

    /// The generator of directions, presets and shattering, each of which has a stream of its own.
    pub const fn effect(state: u32) -> Self {
        Self::new(214_013, 2_531_011, state)
    }

    /// The state that the next draw starts from.
    pub const fn state(self) -> u32 {
        self.state
    }

    /// The same generator, at another state.
    pub const fn with_state(self, state: u32) -> Self {
        Self { state, ..self }
    }

    /// Steps, and gives bits 16 to 30 of the new state.
    pub const fn draw(&mut self) -> i32 {
        self.state = self.state.wrapping_mul(self.multiplier).wrapping_add(self.increment);
        (self.state >> 16 & 0x7fff) as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seed_one_gives_the_well_known_rand_sequences() {
        let (mut effect, mut ansi) = (Generator::effect(1), Generator::new(1_103_515_245, 12_345, 1));
        assert_eq!([effect.draw(), effect.draw(), effect.draw()], [41, 18467, 6334]);
        assert_eq!([ansi.draw(), ansi.draw(), ansi.draw()], [16838, 5758, 10113]);
    }
}
