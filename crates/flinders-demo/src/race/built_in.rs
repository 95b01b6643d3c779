use flinders::Error;
use flinders::track::{Link, Node, PathPoint, Track, TrackDef};

/// A causeway of about a kilometre. It passes under its own bridge, and forks into a jump and a
/// longer way round.
pub fn built_in_track() -> Track {
    build().expect("the built-in track is valid")
}

fn build() -> Result<Track, Error> {
    let road = |x, y, z| PathPoint::at([x, y, z]).width(14.0);
    let lane = |x, y, z| PathPoint::at([x, y, z]).width(10.0);
    let bridge = |x, y, z| road(x, y, z).walls(true);
    let straight = [road(0.0, 0.0, 0.0), road(60.0, 0.0, 0.0)];
    let jump = [
        road(110.0, 0.0, 0.0),
        lane(150.0, 0.0, 0.0),
        lane(162.0, 0.7, 0.0),
        lane(174.0, 2.6, 0.0).gap(true),
        road(187.0, 0.9, 0.0),
        road(215.0, 0.0, 0.0),
        road(255.0, 0.0, 0.0),
    ];
    let way_round = [
        road(110.0, 0.0, 0.0),
        lane(145.0, 0.0, 12.0),
        lane(190.0, 0.0, 30.0),
        lane(235.0, 0.0, 18.0),
        road(262.0, 0.0, 3.0),
    ];
    let back = [
        road(280.0, 0.0, 0.0),
        road(325.0, 1.0, -18.0),
        road(338.0, 3.0, -62.0),
        road(300.0, 5.0, -100.0),
        road(240.0, 6.0, -92.0),
        road(180.0, 7.0, -116.0),
        bridge(115.0, 8.0, -108.0),
        bridge(78.0, 8.0, -60.0),
        bridge(70.0, 8.0, 0.0),
        road(62.0, 7.5, 52.0),
        road(32.0, 6.0, 96.0),
        road(-22.0, 4.0, 108.0),
        road(-78.0, 2.0, 90.0),
        road(-106.0, 0.5, 48.0),
        road(-88.0, 0.0, 10.0),
        road(-50.0, 0.0, 0.0),
    ];
    let def = TrackDef::default().nodes([0.0, 110.0, 280.0].map(|x| Node::at([x, 0.0, 0.0]))).links([
        Link::new(0, 1, straight),
        Link::new(1, 2, jump),
        Link::new(1, 2, way_round),
        Link::new(2, 0, back),
    ]);
    Track::new(&def.smoothed(4.0)?)
}
