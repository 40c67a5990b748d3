//! King and rook against king. White is Max.
//!
//! A state has six bits for each of the white king, the rook and the black king, and then one that is
//! set if Black is to move. A taken rook is on the black king's square.

use statesearch::games::Turn;

/// An extra state, from which Max may go to every legal position.
pub const ROOT: u32 = 1 << 19;
pub const BLACK: u32 = 1 << 18;

const STEPS: [(i32, i32); 8] = [
    (1, 0),
    (0, 1),
    (-1, 0),
    (0, -1),
    (1, 1),
    (1, -1),
    (-1, 1),
    (-1, -1),
];

fn step(square: u32, (right, up): (i32, i32)) -> Option<u32> {
    let (file, rank) = (
        (square % 8).wrapping_add_signed(right),
        (square / 8).wrapping_add_signed(up),
    );
    (file < 8 && rank < 8).then(|| file + 8 * rank)
}

fn touches(a: u32, b: u32) -> bool {
    (a % 8).abs_diff(b % 8) <= 1 && (a / 8).abs_diff(b / 8) <= 1
}

fn attacks(rook: u32, target: u32, king: u32) -> bool {
    let is_between = rook.min(target) < king && king < rook.max(target);
    let on_rank = rook / 8 == target / 8 && !is_between;
    let on_file = rook % 8 == target % 8 && !(is_between && king % 8 == rook % 8);
    rook != target && (on_rank || on_file)
}

fn pieces(state: u32) -> [u32; 3] {
    [0, 6, 12].map(|shift| state >> shift & 63)
}

pub fn is_legal(state: u32) -> bool {
    let [king, rook, enemy] = pieces(state);
    let is_apart = !touches(king, enemy) && rook != king && rook != enemy;
    state < ROOT && is_apart && (state & BLACK != 0 || !attacks(rook, enemy, king))
}

/// Whose turn it is. `push` gets each next state.
pub fn turn(state: u32, mut push: impl FnMut(u32)) -> Turn<i32> {
    let [king, rook, enemy] = pieces(state);
    let pack = |king, rook, enemy| king | rook << 6 | enemy << 12 | !state & BLACK;
    let around = |square| STEPS.into_iter().filter_map(move |way| step(square, way));
    if state == ROOT {
        (0..ROOT).filter(|&state| is_legal(state)).for_each(push);
    } else if rook == enemy {
        return Turn::Over(0);
    } else if state & BLACK != 0 {
        let mut turn = Turn::Over(attacks(rook, enemy, king).into());
        for to in around(enemy).filter(|&to| !touches(to, king) && !attacks(rook, to, king)) {
            push(pack(king, rook, to));
            turn = Turn::Min;
        }
        return turn;
    } else {
        for to in around(king).filter(|&to| to != rook && !touches(to, enemy)) {
            push(pack(to, rook, enemy));
        }
        for &way in &STEPS[..4] {
            let ray = std::iter::successors(step(rook, way), |&square| step(square, way));
            ray.take_while(|&to| to != king)
                .for_each(|to| push(pack(king, to, enemy)));
        }
    }
    Turn::Max
}
