//! The timeline.

use statesearch::puzzles::Settings;

use super::solve;

fn draw(map: &str, elves: u32) -> String {
    solve(map, elves, &Settings::new()).plan.to_string()
}

#[test]
fn elves_who_do_the_same_share_a_row_and_the_clock_runs_on() {
    let expected = "\
House 1 (2*3): 12 seconds
  second     0    5    10
  elves 1-3  C----C----..
  elves 4-5  P---P---P---

House 3 (0*1): 4 seconds
  second     12
  elves 1-2  P---
  elves 3-5  ....

C---- coal (3 elves each)   P--- presents (2 elves each)   . idle";
    assert_eq!(draw("2*3+*+*1", 5), expected);
}

#[test]
fn a_map_of_empty_houses_says_so() {
    assert_eq!(draw("*+*", 0), "No deliveries.");
}

#[test]
fn a_huge_plan_is_summarised_and_says_what_is_left_out() {
    let drawing = draw(&["100*100"; 1000].join("+"), 3);
    assert!(drawing.contains("900 seconds, of which the first 60 are drawn"));
    assert!(drawing.contains("Not drawn: 980 more houses with deliveries, 882000 seconds"));
    assert!(drawing.lines().count() < 200);
}

#[test]
fn the_rows_show_every_elf_and_every_delivery() {
    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..200 {
        let (coal, presents, elves) = (rng.u64(1..30), rng.u64(0..30), rng.u32(15..100));
        let drawing = draw(&format!("{coal}*{presents}"), elves);
        let mut totals = [0; 3];
        for row in drawing.lines().filter(|line| line.starts_with("  el")) {
            let words: Vec<_> = row.split_whitespace().collect();
            let range: Vec<u64> = words[1].split('-').map(|n| n.parse().unwrap()).collect();
            let size = range[range.len() - 1] - range[0] + 1;
            totals[0] += size;
            totals[1] += size * words[2].matches("C----").count() as u64;
            totals[2] += size * words[2].matches("P---").count() as u64;
        }
        assert_eq!(totals, [elves.into(), 3 * coal, 2 * presents], "{drawing}");
    }
}
