//! Where the rooms and doors lie, so that no label is hidden.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;

use statesearch::petgraph::algo::dijkstra;
use statesearch::petgraph::graphmap::DiGraphMap;
use statesearch::puzzles::nonary::Door;

use super::geometry::{Area, Arrow, Point, bounds, distance};

/// A longer ship winds back and forth.
const COLUMNS: usize = 5;
/// A column with more rooms is split.
const ROWS: usize = 4;
/// The distance between two doors that join the same rooms.
const LANE: f64 = 32.0;
/// Half the size of a door's sign, with some air around it.
const SIGN: Point = (12.0, 14.0);
/// Crossing a room is as bad as bending by this many more half lanes.
const CROSSING: u32 = 12;

/// A label, or `None` for the exit.
type Room = Option<u64>;

pub struct Deck {
    pub centres: BTreeMap<Room, Point>,
    radius: f64,
    /// The rooms' names, and the signs of the doors drawn so far.
    labels: Vec<Area>,
    /// Points along those doors.
    trails: Vec<Point>,
}

impl Deck {
    /// Rooms stand in columns by their distance from the start, and the exit comes last.
    pub fn new(doors: &[(Door, Option<usize>)], radius: f64) -> Deck {
        let mut graph = DiGraphMap::<Room, ()>::from_edges(
            doors.iter().map(|(door, _)| (Some(door.from), door.to)),
        );
        graph.add_node(Some(0));
        graph.add_node(None);
        let distances = dijkstra(&graph, Some(0), None, |_| 1);
        let depth = |room: &Room| {
            (
                room.is_none(),
                distances.get(room).copied().unwrap_or(u32::MAX),
            )
        };
        let mut rooms: Vec<_> = graph.nodes().collect();
        rooms.sort_by_key(|room| (depth(room), *room));
        let columns: Vec<_> = rooms
            .chunk_by(|a, b| depth(a) == depth(b))
            .flat_map(|layer| layer.chunks(ROWS))
            .collect();

        let widest = rooms
            .iter()
            .map(|&room| half_width(room))
            .fold(radius, f64::max);
        let (across, down) = (2.0 * widest.ceil() + 100.0, 2.0 * radius + 76.0);
        let (mut centres, mut top) = (BTreeMap::new(), 0.0);
        for (band, columns) in columns.chunks(COLUMNS).enumerate() {
            let rows = columns.iter().map(|rooms| rooms.len()).max().unwrap_or(0) as f64;
            for (i, rooms) in columns.iter().enumerate() {
                let column = if band % 2 == 0 { i } else { COLUMNS - 1 - i };
                for (row, &room) in rooms.iter().enumerate() {
                    let row = row as f64 + (rows - rooms.len() as f64) / 2.0;
                    centres.insert(room, (column as f64 * across, top + row * down));
                }
            }
            top += rows * down;
        }
        Deck {
            centres,
            radius,
            labels: Vec::new(),
            trails: Vec::new(),
        }
    }

    /// Where the name of the room at `centre` stands.
    fn plate(&self, room: Room, (x, y): Point) -> Area {
        Area((x, y + self.radius + 12.0), (half_width(room), 10.0))
    }

    /// The doors and the rooms. Labels come last, so that nothing is drawn over them.
    pub fn draw(&mut self, doors: &[(Door, Option<usize>)]) -> String {
        let (mut discs, mut lines, mut labels) = (String::new(), String::new(), String::new());
        for (&room, &(x, y)) in &self.centres {
            let class = if room.is_some() { "room" } else { "room exit" };
            let (radius, plate, name) = (self.radius, self.plate(room, (x, y)), name(room));
            let below = plate.0.1;
            discs += &format!(r#"<g class="{class}"><circle cx="{x}" cy="{y}" r="{radius}"/></g>"#);
            labels += &format!(r#"<g class="{class}"><text x="{x}" y="{below}">{name}</text></g>"#);
            self.labels.push(plate);
        }
        // Every door is grey, with a copy in colour over it from the turn in which it is used.
        for (door, turn) in doors {
            let (arrow, sign) = self.route(door);
            self.labels.push(sign);
            self.trails.extend(arrow.points());
            let (path, (x, y), number) = (arrow.path(), sign.0, door.number);
            let used = turn.map(|turn| format!(r#"class="door used" data-from="{turn}""#));
            for attributes in [r#"class="door""#].into_iter().chain(used.as_deref()) {
                lines += &format!(r#"<path {attributes} d="{path}"/>"#);
                labels += &format!(
                    r#"<g {attributes} transform="translate({x:.1} {y:.1})"><rect x="-10" y="-12" width="20" height="24" rx="5"/><text>{number}</text></g>"#
                );
            }
        }
        lines + &discs + &labels
    }

    /// The least bent arrow with a free place for its sign. There is always one, since arrows that
    /// bend far enough leave the map.
    fn route(&self, door: &Door) -> (Arrow, Area) {
        let (from, to) = (self.centres[&Some(door.from)], self.centres[&door.to]);
        let mut best = None;
        for attempt in 0u32.. {
            let arrow = if from == to {
                let turns = f64::from(attempt);
                Arrow::looping(
                    from,
                    self.radius,
                    0.7 * turns - FRAC_PI_2,
                    76.0 + 6.0 * turns,
                )
            } else {
                let side = if attempt % 2 == 0 { LANE } else { -LANE };
                Arrow::joining(from, to, self.radius, side * f64::from(attempt.div_ceil(2)))
            };
            let Some(sign) = self.sign_on(arrow) else {
                continue;
            };
            let cost = attempt + CROSSING * self.crossings(arrow, [from, to]);
            match best {
                Some((least, arrow, sign)) if least <= attempt => return (arrow, sign),
                Some((least, ..)) if least <= cost => {}
                _ => best = Some((cost, arrow, sign)),
            }
        }
        unreachable!("the attempts outgrow any cost")
    }

    /// A place on `arrow` that is clear of rooms and labels, and if possible of other arrows.
    fn sign_on(&self, arrow: Arrow) -> Option<Area> {
        let is_clear = |sign: &Area| {
            (self.centres.values()).all(|&centre| sign.gap_to(centre) > self.radius)
                && !self.labels.iter().any(|label| label.overlaps(*sign))
        };
        let signs = [0.5, 0.4, 0.6, 0.3, 0.7].map(|part| Area(arrow.at(part), SIGN));
        (signs.into_iter().filter(is_clear))
            .min_by_key(|sign| self.trails.iter().any(|&at| sign.gap_to(at) == 0.0))
    }

    /// The rooms other than its `ends` that `arrow` runs through, and the signs, which would then
    /// seem to be its own.
    fn crossings(&self, arrow: Arrow, ends: [Point; 2]) -> u32 {
        let points = arrow.points();
        let others = self
            .centres
            .values()
            .filter(|centre| !ends.contains(centre));
        let rooms = others.filter(|&&centre| {
            points
                .iter()
                .any(|&at| distance(at, centre) < self.radius + 8.0)
        });
        let mut signs = self.labels[self.centres.len()..].iter();
        let meets_sign = signs.any(|sign| points.iter().any(|&at| sign.gap_to(at) == 0.0));
        rooms.count() as u32 + u32::from(meets_sign && self.is_sparse())
    }

    /// In a crowded map every way meets some sign, and a detour would only add to the tangle.
    fn is_sparse(&self) -> bool {
        self.labels.len() < self.centres.len() + 12
    }

    pub fn frame(&self) -> [f64; 4] {
        let rooms = (self.centres.values()).map(|&at| Area(at, (self.radius, self.radius)));
        let trails = self.trails.iter().map(|&at| Area(at, (0.0, 0.0)));
        let areas: Vec<_> = rooms
            .chain(trails)
            .chain(self.labels.iter().copied())
            .collect();
        let [left, top, width, height] = bounds(&areas);
        [left - 8.0, top - 8.0, width + 16.0, height + 16.0]
    }
}

fn name(room: Room) -> String {
    room.map_or("exit".into(), |label| format!("room {label}"))
}

fn half_width(room: Room) -> f64 {
    4.2 * name(room).len() as f64
}
