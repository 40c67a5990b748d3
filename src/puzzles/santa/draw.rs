//! A plan as a timeline of the elves, one character a second.
//!
//! ```text
//! House 1 (2*4): 13 seconds
//!   second     0    5    10
//!   elves 1-3  C----C----...
//!   elves 4-5  P---P---P---.
//! ```
//!
//! A plan only says how many deliveries begin. The drawing hands each batch to
//! the first elves who are free, and elves who do the same share a row.

use std::fmt;
use std::ops::Range;

use super::house::Gift;
use super::plan::{Plan, Visit};

/// How many houses are drawn.
const HOUSES: usize = 20;
/// How many seconds of each house are drawn.
const SECONDS: usize = 60;
const LEGEND: &str = "C---- coal (3 elves each)   P--- presents (2 elves each)   . idle";

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut visits = self.visits().peekable();
        if visits.peek().is_none() {
            return write!(f, "No deliveries.");
        }
        for visit in visits.by_ref().take(HOUSES) {
            draw_visit(f, &visit, self.elves)?;
            writeln!(f)?;
        }
        if let Some(next) = visits.next() {
            let houses = count(1 + visits.count() as u64, "more house");
            let seconds = count(self.seconds() - next.start, "second");
            writeln!(f, "Not drawn: {houses} with deliveries, {seconds}\n")?;
        }
        write!(f, "{LEGEND}")
    }
}

fn draw_visit(f: &mut fmt::Formatter<'_>, visit: &Visit, elves: u32) -> fmt::Result {
    let schedule = &visit.schedule;
    let width = schedule.seconds.min(SECONDS as u64) as usize;
    let seconds = count(schedule.seconds, "second");
    write!(
        f,
        "House {} ({}): {seconds}",
        visit.house + 1,
        schedule.house
    )?;
    if schedule.seconds > width as u64 {
        write!(f, ", of which the first {width} are drawn")?;
    }
    writeln!(f)?;

    let mut rows = vec![Row {
        elves: 0..elves.into(),
        line: String::new(),
    }];
    let batches = schedule.batches();
    for (second, batch) in batches.take_while(|&(second, _)| second < width as u64) {
        assign(&mut rows, second as usize, Gift::Coal, batch.coal);
        assign(&mut rows, second as usize, Gift::Present, batch.presents);
    }

    let labels: Vec<String> = rows.iter().map(Row::label).collect();
    let margin = labels
        .iter()
        .map(String::len)
        .fold("second".len(), usize::max);
    writeln!(f, "  {:margin$}  {}", "second", ruler(visit.start, width))?;
    for (label, row) in labels.iter().zip(&rows) {
        writeln!(f, "  {label:margin$}  {:.<width$.width$}", row.line)?;
    }
    Ok(())
}

/// Elves who have all done the same so far. They are free where `line` ends.
#[derive(Clone)]
struct Row {
    elves: Range<u64>,
    line: String,
}

impl Row {
    fn label(&self) -> String {
        match (self.elves.start + 1, self.elves.end) {
            (first, last) if first == last => format!("elf {first}"),
            (first, last) => format!("elves {first}-{last}"),
        }
    }
}

/// Hands out `deliveries`, splitting a row if only some of its elves are needed.
fn assign(rows: &mut Vec<Row>, second: usize, gift: Gift, deliveries: u32) {
    let mut needed = gift.elves() * u64::from(deliveries);
    while needed > 0 {
        let free = rows.iter().position(|row| row.line.len() <= second);
        let index = free.expect("a schedule never needs more elves than are free");
        let Range { start, end } = rows[index].elves;
        let taken = needed.min(end - start);
        if start + taken < end {
            rows.insert(index, rows[index].clone());
            rows[index].elves.end = start + taken;
            rows[index + 1].elves.start = start + taken;
        }
        let bar = match gift {
            Gift::Coal => "C----",
            Gift::Present => "P---",
        };
        rows[index].line = format!("{:.<second$}{bar}", rows[index].line);
        needed -= taken;
    }
}

/// The number of every fifth second, or of fewer where the numbers are long.
fn ruler(start: u64, width: usize) -> String {
    let digits = (start + width as u64).to_string().len();
    let step = (digits + 1).next_multiple_of(5);
    let marks = (start..start + width as u64).step_by(step);
    let ruler: String = marks.map(|second| format!("{second:<step$}")).collect();
    ruler.trim_end().into()
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
