//! The ship as rooms and doors, with the players moving through them.

mod deck;
mod geometry;

use statesearch::Status;
use statesearch::puzzles::Answer;
use statesearch::puzzles::nonary::{Door, Passage};

use super::picture::{Picture, Pictured};
use crate::output;
use crate::puzzle::Nonary;
use deck::Deck;

/// Of a map with more doors, only those of the plan are drawn, if there is a plan.
const MAX_DOORS: usize = 24;
/// The distance between two players.
const SEAT: f64 = 24.0;

const LEGEND: [(&str, &str); 5] = [
    (
        "linear-gradient(to right, #a33b4b, #2f7a3c, #3a5fb0)",
        "players",
    ),
    ("var(--shut)", "unused door"),
    ("var(--second)", "opens now"),
    ("var(--accent)", "used"),
    ("var(--exit)", "exit"),
];

impl Pictured for Nonary {
    const NAME: &str = "Nonary Game";
    const VALUE: &str = "players who escape";

    /// Staying put is a plan, so the search calls even a hopeless map solved.
    fn verdict(&self, answer: &Answer<Vec<Passage>>) -> (String, Status) {
        match (answer.status, answer.answer) {
            (Status::Optimal, Some(0)) => ("Nobody can escape.".into(), Status::Unsolvable),
            (status, _) => (output::headline(self, answer), status),
        }
    }

    fn picture(&self, answer: &Answer<Vec<Passage>>) -> Picture {
        let (all, plan) = (self.map.doors(), &answer.plan);
        let turn = |door| {
            plan.iter()
                .position(|passage| passage.door == door)
                .map(|i| i + 1)
        };
        let doors = all.iter().enumerate().map(|(i, &door)| (door, turn(i)));
        let doors: Vec<_> = doors
            .filter(|(_, turn)| all.len() <= MAX_DOORS || plan.is_empty() || turn.is_some())
            .collect();

        // Each player has the same seat in every room, in a square of this side.
        let side = (self.rules.players() - 1).isqrt() + 1;
        let mut deck = Deck::new(&doors, 17.0 * f64::from(side) + 2.0);
        let mut shapes = deck.draw(&doors);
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
            .map(|(turn, passage)| caption(turn, all[passage.door], &passage.players));
        let note = format!(
            "The map is large, so of its {} doors only the {} in the plan are drawn.",
            all.len(),
            plan.len()
        );
        Picture {
            frame: deck.frame(),
            min_scale: 0.0,
            shapes,
            legend: LEGEND
                .map(|(colour, meaning)| (colour, meaning.into()))
                .into(),
            captions: ["All start in room 0".into()]
                .into_iter()
                .chain(captions)
                .collect(),
            notes: Vec::from_iter((doors.len() < all.len()).then_some(note)),
        }
    }
}

fn caption(
    turn: usize,
    Door {
        number, from, to, ..
    }: Door,
    players: &[u32],
) -> String {
    let end = to.map_or("the exit".into(), |room| format!("room {room}"));
    let who = if players.len() == 1 {
        "player"
    } else {
        "players"
    };
    let players: Vec<_> = players.iter().map(u32::to_string).collect();
    format!(
        "{turn}. Door {number} from room {from} to {end}: {who} {}",
        players.join("+")
    )
}
