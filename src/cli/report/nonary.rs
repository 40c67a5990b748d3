//! The ship as rooms and doors, with the players moving through them.

use std::collections::BTreeMap;

use statesearch::petgraph::algo::dijkstra;
use statesearch::petgraph::graphmap::DiGraphMap;
use statesearch::puzzles::Answer;
use statesearch::puzzles::nonary::{Door, Passage};

use super::{Picture, Pictured};
use crate::puzzle::Nonary;

/// Of a map with more doors, only those of the plan are drawn.
const MAX_DOORS: usize = 24;
/// A longer ship winds back and forth.
const COLUMNS: usize = 5;
/// A column with more rooms is split.
const ROWS: usize = 4;
/// The distance between two players, and between two doors that join the same rooms.
const SEAT: f64 = 24.0;
const LANE: f64 = 32.0;

/// A label, or `None` for the exit.
type Room = Option<u64>;
type Point = (f64, f64);

impl Pictured for Nonary {
    const NAME: &str = "Nonary Game";
    const VALUE: &str = "players who escape";

    fn picture(&self, answer: &Answer<Vec<Passage>>) -> Picture {
        let (all, plan) = (self.map.doors(), &answer.plan);
        let turn = |door| {
            plan.iter()
                .position(|passage| passage.door == door)
                .map(|i| i + 1)
        };
        let doors = all.iter().enumerate().map(|(i, &door)| (door, turn(i)));
        let doors: Vec<_> = doors
            .filter(|(_, turn)| all.len() <= MAX_DOORS || turn.is_some())
            .collect();

        // Each player has the same seat in every room, in a square of this side.
        let side = (self.rules.players() - 1).isqrt() + 1;
        let mut deck = Deck::new(&doors, 17.0 * f64::from(side) + 2.0);
        let mut shapes = deck.doors(&doors) + &deck.rooms();
        for player in 1..=self.rules.players() {
            let seat = |place: u32| SEAT * (f64::from(place) - f64::from(side - 1) / 2.0);
            let mut room = Some(0);
            let later = plan.iter().map(|passage| {
                if passage.players.contains(&player) {
                    room = all[passage.door].to;
                }
                room
            });
            let places = [Some(0)].into_iter().chain(later).map(|room| {
                let (x, y) = deck.centres[&room];
                format!(
                    "{},{} ",
                    x + seat((player - 1) % side),
                    y + seat((player - 1) / side)
                )
            });
            let (places, hue) = (places.collect::<String>(), player * 137 % 360);
            shapes += &format!(
                r#"<g class="token" data-places="{places}" style="--hue:{hue}"><circle r="11"/><text>{player}</text></g>"#
            );
        }

        let captions = (1..)
            .zip(plan)
            .map(|(turn, Passage { door, players, .. })| {
                let players: Vec<_> = players.iter().map(u32::to_string).collect();
                let Door { number, to, .. } = all[*door];
                let end = to.map_or("the exit".into(), |room| format!("room {room}"));
                format!("{turn}. Door {number} to {end}: {}", players.join("+"))
            });
        let note = format!(
            "The map is large, so of its {} doors only the {} in the plan are drawn.",
            all.len(),
            plan.len()
        );
        Picture {
            frame: deck.frame(),
            min_scale: 0.0,
            shapes,
            captions: ["All start in room 0".into()]
                .into_iter()
                .chain(captions)
                .collect(),
            notes: Vec::from_iter((doors.len() < all.len()).then_some(note)),
        }
    }
}

/// Where the rooms lie.
struct Deck {
    centres: BTreeMap<Room, Point>,
    radius: f64,
    /// The middles of the doors drawn so far.
    signs: Vec<Point>,
}

impl Deck {
    /// Rooms stand in columns by their distance from the start, and the exit comes last.
    fn new(doors: &[(Door, Option<usize>)], radius: f64) -> Deck {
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

        let (across, down) = (2.0 * radius + 100.0, 2.0 * radius + 76.0);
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
            signs: Vec::new(),
        }
    }

    fn rooms(&self) -> String {
        let radius = self.radius;
        let room = |(room, (x, y)): (&Room, &Point)| {
            let (class, name) = room.map_or(("room exit", "exit".into()), |label| {
                ("room", format!("room {label}"))
            });
            let below = y + radius + 12.0;
            format!(
                r#"<g class="{class}"><circle cx="{x}" cy="{y}" r="{radius}"/><text x="{x}" y="{below}">{name}</text></g>"#
            )
        };
        self.centres.iter().map(room).collect()
    }

    /// Every door in grey, and over it in colour from the turn in which it is used.
    fn doors(&mut self, doors: &[(Door, Option<usize>)]) -> String {
        let (mut lines, mut signs) = (String::new(), String::new());
        for (door, turn) in doors {
            let (path, (x, y)) = self.route(door);
            self.signs.push((x, y));
            let number = door.number;
            let used = turn.map(|turn| format!(r#"class="door used" data-from="{turn}""#));
            for attributes in [r#"class="door""#].into_iter().chain(used.as_deref()) {
                lines += &format!(r#"<path {attributes} d="{path}"/>"#);
                signs += &format!(
                    r#"<g {attributes} transform="translate({x:.1} {y:.1})"><rect x="-10" y="-12" width="20" height="24" rx="5"/><text>{number}</text></g>"#
                );
            }
        }
        lines + &signs
    }

    /// The least bent arrow whose sign is clear of other signs and which crosses no other room,
    /// with the place of its sign.
    fn route(&self, door: &Door) -> (String, Point) {
        let (from, to) = (self.centres[&Some(door.from)], self.centres[&door.to]);
        let arrows = (0..2 * MAX_DOORS as u32).map(|attempt| {
            if from == to {
                let angle = -std::f64::consts::FRAC_PI_2 + 0.7 * f64::from(attempt);
                let at = |turn: f64, out: f64| {
                    (
                        from.0 + out * (angle + turn).cos(),
                        from.1 + out * (angle + turn).sin(),
                    )
                };
                [
                    at(-0.45, self.radius),
                    at(0.0, self.radius + 60.0 + 6.0 * f64::from(attempt)),
                    at(0.45, self.radius),
                ]
            } else {
                let lane =
                    f64::from(attempt.div_ceil(2)) * if attempt % 2 == 0 { 1.0 } else { -1.0 };
                let bend = 2.0 * LANE * lane / distance(from, to);
                let (x, y) = between(from, to, 0.5);
                let pull = (x - (to.1 - from.1) * bend, y + (to.0 - from.0) * bend);
                let edge = |centre| between(centre, pull, self.radius / distance(centre, pull));
                [edge(from), pull, edge(to)]
            }
        });
        let along = |[a, pull, b]: [Point; 3], part| {
            between(between(a, pull, part), between(pull, b, part), part)
        };
        let clashes = |&arrow: &[Point; 3]| {
            let others = self
                .centres
                .values()
                .filter(|&&centre| centre != from && centre != to);
            let crossed = others.filter(|&&centre| {
                (1..20).any(|i| {
                    distance(along(arrow, f64::from(i) / 20.0), centre) < self.radius + 14.0
                })
            });
            crossed.count()
                + self
                    .signs
                    .iter()
                    .filter(|&&sign| distance(sign, along(arrow, 0.5)) < 24.0)
                    .count()
        };
        // In a crowded map, crossing a room is better than going all the way round.
        let best = arrows
            .enumerate()
            .min_by_key(|(attempt, arrow)| 12 * clashes(arrow) + attempt);
        let arrow @ [a, pull, b] = best.map_or([from, from, to], |(_, arrow)| arrow);
        let neck = between(b, pull, 9.0 / distance(b, pull));
        let wing = ((b.1 - neck.1) * 0.6, (neck.0 - b.0) * 0.6);
        let [a, pull, b, left, right] = [
            a,
            pull,
            b,
            (neck.0 + wing.0, neck.1 + wing.1),
            (neck.0 - wing.0, neck.1 - wing.1),
        ]
        .map(|(x, y)| format!("{x:.1} {y:.1}"));
        (
            format!("M{a}Q{pull} {b}M{left}L{b}L{right}"),
            along(arrow, 0.5),
        )
    }

    fn frame(&self) -> [f64; 4] {
        let rooms = self
            .centres
            .values()
            .map(|&centre| (centre, self.radius + 26.0));
        let discs = rooms.chain(self.signs.iter().map(|&sign| (sign, 24.0)));
        let span = |axis: fn(Point) -> f64| {
            let low = discs
                .clone()
                .map(|(at, reach)| axis(at) - reach)
                .fold(f64::MAX, f64::min);
            let high = discs
                .clone()
                .map(|(at, reach)| axis(at) + reach)
                .fold(f64::MIN, f64::max);
            (low, high - low)
        };
        let ((left, width), (top, height)) = (span(|at| at.0), span(|at| at.1));
        [left, top, width, height]
    }
}

fn distance(a: Point, b: Point) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

fn between(a: Point, b: Point, part: f64) -> Point {
    (a.0 + (b.0 - a.0) * part, a.1 + (b.1 - a.1) * part)
}
