//! A plan, for a person to read.

use std::collections::BTreeMap;

use super::map::{Map, Rules};
use super::passage::Passage;

/// Says who takes which door in `plan`, and where everyone ends up.
///
/// # Panics
///
/// If the plan names a door that the map does not have.
pub fn draw(map: &Map, rules: &Rules, plan: &[Passage]) -> String {
    let doors = plan.iter().map(|passage| map.doors()[passage.door]);
    let place = |room: Option<u64>| room.map_or("exit".into(), |room| format!("room {room}"));
    let from_width = doors.clone().map(|door| place(Some(door.from)).len()).max();
    let to_width = doors.clone().map(|door| place(door.to).len()).max();
    let (from_width, to_width) = (from_width.unwrap_or(0), to_width.unwrap_or(0));

    let mut rooms: BTreeMap<_, _> = (1..=rules.players())
        .map(|player| (player, Some(0)))
        .collect();
    let mut text = String::new();
    for (turn, (passage, door)) in (1..).zip(plan.iter().zip(doors)) {
        let (from, to) = (place(Some(door.from)), place(door.to));
        text += &format!(
            "{turn:>2}. {from:from_width$} --[{}]--> {to:to_width$}   {} = {}\n",
            door.number,
            list(&passage.players, " + "),
            passage.players.iter().sum::<u32>(),
        );
        rooms.extend(passage.players.iter().map(|&player| (player, door.to)));
    }

    let mut crowds = BTreeMap::<_, Vec<_>>::new();
    for (player, room) in rooms {
        crowds.entry(room).or_default().push(player);
    }
    text += if plan.is_empty() { "" } else { "\n" };
    for (room, players) in crowds {
        let fate = room.map_or("Escaped".into(), |room| format!("Left in room {room}"));
        text += &format!("{fate}: {}\n", list(&players, ", "));
    }
    text
}

fn list(players: &[u32], separator: &str) -> String {
    let numbers: Vec<_> = players.iter().map(u32::to_string).collect();
    numbers.join(separator)
}
