use alloc::vec::Vec;

use flinders_math::classic::Generator;

use super::{ClassicLaunch, ClassicRecord, ClassicState};
use crate::{FlightId, SequenceId, SequencePool};

stored!(ClassicState as StoredClassicState {
    #[serde(rename = "tallies")]
    records: Vec<ClassicRecord>,
    sequences: SequencePool,
    direction_stream: Generator,
    game_stream: Generator,
    preset_streams: Vec<(u64, Generator)>,
});

stored!(ClassicRecord as StoredRecord {
    flight: FlightId,
    values: ClassicLaunch,
    angles: [i32; 3] = 0..=4095,
    rate: i32,
    sequence: Option<SequenceId>,
    is_shard: bool,
    is_stopped: bool,
});
