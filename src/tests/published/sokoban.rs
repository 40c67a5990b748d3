//! Sokoban, against a search of single steps and against David W. Skinner's Microban.

#[path = "../../../examples/sokoban/model.rs"]
mod model;
#[path = "../../../examples/sokoban/xsb.rs"]
mod xsb;

use std::collections::BTreeSet;

use fastrand::Rng;
use pathfinding::prelude::dijkstra;
use statesearch::{Limit, Search, Status};

use super::{assert_sound, benchmark, complaint, numbers};
use model::{Level, Sokoban};

const CORNER: &str = "######\n#@$  #\n# $ .#\n#  . #\n######\n";

fn level(text: &str) -> anyhow::Result<Level> {
    xsb::parse(&xsb::drawings(text)[0])
}

/// The player and the boxes, under the rules written again with none of the model's code.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Board(usize, BTreeSet<usize>);

impl Board {
    fn new(level: &Level) -> Board {
        Board(
            level.player.into(),
            level.boxes.iter().map(|&cell| cell.into()).collect(),
        )
    }

    fn is_solved(&self, level: &Level) -> bool {
        level
            .goals
            .iter()
            .all(|&goal| self.1.contains(&goal.into()))
    }

    /// The board after a step, which has to push if its letter is a capital and must not otherwise.
    fn after(&self, level: &Level, letter: char) -> Option<Board> {
        let width = level.width as isize;
        let stride = [-1, -width, 1, width]["lurd".find(letter.to_ascii_lowercase())?];
        let beside = |cell: usize| {
            cell.checked_add_signed(stride)
                .filter(|&next| level.floor[next])
        };
        let (player, mut boxes) = (beside(self.0)?, self.1.clone());
        let is_legal = match (boxes.remove(&player), letter.is_uppercase()) {
            (true, true) => boxes.insert(beside(player)?),
            (has_box, pushes) => has_box == pushes,
        };
        is_legal.then_some(Board(player, boxes))
    }
}

fn brute_force(level: &Level) -> Option<u32> {
    let steps = |board: &Board| {
        let step = |letter: char| Some((board.after(level, letter)?, letter.is_uppercase().into()));
        Vec::from_iter("lurdLURD".chars().filter_map(step))
    };
    dijkstra(&Board::new(level), steps, |board| board.is_solved(level)).map(|found| found.1)
}

/// The fewest pushes, whose steps have been replayed, or `None`. Either is proved.
fn pushes(level: &Level) -> Option<u32> {
    solve(level, false)
}

/// The pushes of the best solution, or of `any`.
fn solve(level: &Level, any: bool) -> Option<u32> {
    let sokoban = Sokoban::new(level.clone());
    let search = Search::new(&sokoban);
    let search = if any { search.first_solution() } else { search };
    let outcome = search.solve().unwrap();
    assert!(
        matches!(outcome.status, Status::Optimal | Status::Unsolvable)
            || any && outcome.status == Status::Stopped(Limit::Solution)
    );
    let solution = outcome.solution?;
    let steps = sokoban.steps(&solution.states, &solution.moves);
    let end = steps
        .chars()
        .try_fold(Board::new(level), |board, step| board.after(level, step));
    assert!(
        end.expect("every step is legal").is_solved(level),
        "{steps}"
    );
    assert_eq!(
        steps.matches(char::is_uppercase).count(),
        solution.value as usize
    );
    Some(solution.value)
}

/// A room of 5 by 4 cells. Boxes begin off the walls, where most levels would be lost at once.
fn random_level(rng: &mut Rng) -> String {
    let (mut cells, boxes) = ([' '; 20], rng.usize(1..=3));
    for cell in rng.choose_multiple([6, 7, 8, 11, 12, 13], boxes) {
        cells[cell] = '$';
    }
    let mut free: Vec<_> = (0..20).filter(|&cell| cells[cell] == ' ').collect();
    rng.shuffle(&mut free);
    free.iter()
        .zip("@###".chars())
        .for_each(|(&cell, piece)| cells[cell] = piece);
    for cell in rng.choose_multiple((0..20).filter(|&cell| cells[cell] != '#'), boxes) {
        cells[cell] = ['.', '*', '+'][" $@".find(cells[cell]).unwrap()];
    }
    let rows = cells
        .chunks(5)
        .map(|row| format!("#{}#\n", String::from_iter(row)));
    format!("#######\n{}#######", String::from_iter(rows))
}

#[test]
fn small_levels_take_the_pushes_counted_on_paper() {
    for (text, fewest) in [
        ("####\n#@*#\n####", Some(0)),
        ("######\n#@$ .#\n######", Some(2)),
        ("#####\n#$@.#\n#####", None),
        ("#######\n#@$$..#\n#######", None),
        ("#######\n#@$.#*#\n#######", Some(1)),
        ("######\n#    #\n#@$$ #\n# .. #\n######", Some(2)),
    ] {
        assert_eq!(pushes(&level(text).unwrap()), fewest, "{text}");
    }
}

#[test]
fn random_levels_match_brute_force() {
    let (mut rng, mut solved) = (Rng::with_seed(1), 0);
    for _ in 0..300 {
        let text = random_level(&mut rng);
        let level = level(&text).unwrap();
        let fewest = brute_force(&level);
        assert_eq!(pushes(&level), fewest, "\n{text}");
        let any = solve(&level, true);
        assert!(
            any >= fewest && any.is_some() == fewest.is_some(),
            "\n{text}"
        );
        solved += u32::from(fewest.is_some());
    }
    assert!(
        (50..250).contains(&solved),
        "{solved} of 300 have a solution"
    );
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn microban_takes_the_published_pushes() {
    let text = benchmark("microban.xsb");
    let (drawings, published) = (
        xsb::drawings(&text),
        numbers(&benchmark("microban-pushes.txt")),
    );
    assert_eq!((drawings.len(), published.len() / 2), (155, 152));
    for row in published.chunks(2) {
        let level = xsb::parse(&drawings[row[0] as usize - 1]).unwrap();
        assert_eq!(pushes(&level), Some(row[1] as u32), "level {}", row[0]);
    }
}

#[test]
fn a_level_reads_the_same_however_it_is_typed() {
    let plain = level(CORNER).unwrap();
    for text in [
        CORNER
            .replace(' ', "-")
            .replace('\n', " ; a row\r\n\t")
            .replacen('#', "\t#", 1),
        CORNER.replace(' ', "_").replace('@', "p").replace('$', "b"),
        format!("Level #1\n######\n\nTitle: A corner\n{CORNER}Author: #me"),
        "6#|#@$2-#|#-$-.#|#2-.-#|6#".into(),
    ] {
        let twice = format!("{text}\n\n{text}");
        let drawings = xsb::drawings(&twice);
        let levels: Vec<_> = drawings.iter().map(|it| xsb::parse(it).unwrap()).collect();
        assert_eq!(levels, [plain.clone(), plain.clone()], "{text}");
    }
}

#[test]
fn bad_levels_are_refused_with_the_line_and_the_cause() {
    for (good, bad, cause) in [
        ("@", " ", "lines 1 to 5: found 0 players"),
        (" .#", "+.#", "lines 1 to 5: found 2 players"),
        ("@$", "@ ", "lines 1 to 5: found 1 boxes and 2 goals"),
        (" .#", " .", "line 3, column 6: found a way out"),
        ("# $", "# S", "line 3: found 'S'"),
        ("#  .", "#\t.", "line 4: found '\\t'"),
        (
            "#  .",
            "#999999999999999999999 .",
            "line 4: found too large a level",
        ),
    ] {
        let message = complaint(level(&CORNER.replace(good, bad)));
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn the_model_passes_the_check() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..30 {
        assert_sound(Search::new(&Sokoban::new(
            level(&random_level(&mut rng)).unwrap(),
        )));
    }
}
