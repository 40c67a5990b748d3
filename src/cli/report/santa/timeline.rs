//! The timeline's shapes: seconds run to the right, and the elves from top to bottom.

use statesearch::puzzles::santa::{Dispatch, Plan};

use super::roster::{Bar, PRESENT, Roster, gifts};

/// A plan within both is drawn whole, in a page of a few megabytes.
const MAX_SECONDS: u64 = 20_000;
const MAX_BARS: usize = 30_000;
/// Of a longer plan, only this many seconds are drawn.
const PREVIEW: u64 = 1200;
/// The space above the rows, for the houses and the seconds, and that at the left, for names.
const HEAD: f64 = 40.0;
const MARGIN: f64 = 60.0;
/// No letter of a label is wider.
const LETTER: f64 = 7.7;
/// The height of the strip for those who wait, where rows are merged.
const STRIP: f64 = 40.0;

/// The part of a plan that is drawn, and its size.
pub struct Timeline {
    pub dispatches: Vec<Dispatch>,
    pub roster: Roster,
    pub seconds: u64,
    elves: u64,
    /// The width of a second, and the height of a row.
    second: f64,
    row: f64,
}

impl Timeline {
    pub fn new(plan: &Plan, elves: u64) -> Self {
        let mut seconds = Some(plan.seconds())
            .filter(|&total| total <= MAX_SECONDS)
            .unwrap_or(PREVIEW);
        let (mut roster, mut dispatches) = (Roster::new(elves), Vec::new());
        for dispatch in plan.dispatches() {
            if dispatch.start >= seconds || roster.bars.len() > MAX_BARS {
                seconds = seconds.min(dispatch.start);
                break;
            }
            roster.assign(&dispatch);
            dispatches.push(dispatch);
        }
        // Every label fits the shortest delivery, so none is cut.
        let labels = roster.bars.iter().map(|bar| bar.label.len());
        let longest = labels
            .chain(dispatches.last().map(|last| house(last).len()))
            .max();
        let needed = (LETTER * longest.unwrap_or(0) as f64 + 6.0) / PRESENT.seconds as f64;
        Timeline {
            second: needed.max(660.0 / seconds.max(1) as f64).ceil(),
            row: (340 / roster.rows().max(1)).clamp(16, 28) as f64,
            dispatches,
            roster,
            seconds,
            elves,
        }
    }

    fn x(&self, second: u64) -> f64 {
        self.second * second.min(self.seconds) as f64
    }

    fn y(&self, row: usize) -> f64 {
        self.row * row as f64
    }

    fn width(&self) -> f64 {
        self.second * self.seconds.max(1) as f64
    }

    fn height(&self) -> f64 {
        let strip = if self.roster.is_merged { STRIP } else { 0.0 };
        self.y(self.roster.rows().max(2)) + strip
    }

    pub fn frame(&self) -> [f64; 4] {
        let (width, height) = (self.width() + 24.0, self.height() + 6.0);
        [-MARGIN, -HEAD, MARGIN + width, HEAD + height]
    }

    pub fn shapes(&self) -> String {
        self.waiting() + &self.work() + &self.names() + &self.head()
    }

    /// The first dispatch to each house.
    fn arrivals(&self) -> impl Iterator<Item = &Dispatch> {
        let houses = self.dispatches.chunk_by(|a, b| a.house == b.house);
        houses.map(|dispatches| &dispatches[0])
    }

    /// The ground behind the bars, or under merged rows a chart of the share that waits.
    fn waiting(&self) -> String {
        let (width, height) = (self.width(), self.height());
        if !self.roster.is_merged {
            let height = self.y(self.roster.rows());
            return format!(r#"<rect class="waiting" width="{width}" height="{height}"/>"#);
        }
        let mut waiting = vec![self.elves; self.seconds as usize];
        for dispatch in &self.dispatches {
            for (gift, count) in gifts(dispatch) {
                let away = waiting[dispatch.start as usize..].iter_mut();
                (away.take(gift.seconds as usize))
                    .for_each(|left| *left -= gift.elves * u64::from(count));
            }
        }
        let step = |run: &[u64]| {
            let share = run[0] as f64 / self.elves as f64;
            let (top, length) = (
                height - (STRIP - 6.0) * share,
                self.second * run.len() as f64,
            );
            format!("V{top:.1}h{length}")
        };
        let steps: String = waiting.chunk_by(|a, b| a == b).map(step).collect();
        format!(r#"<path class="waiting" d="M0 {height}{steps}V{height}z"/>"#)
    }

    /// The bars, and a veil that moves with the clock and pales what is still to come.
    fn work(&self) -> String {
        let (mut bars, mut labels) = (String::new(), String::new());
        for Bar {
            gift,
            start,
            rows,
            label,
        } in &self.roster.bars
        {
            let (name, left, top) = (gift.name, self.x(*start), self.y(rows.start));
            let (wide, tall) = (self.x(start + gift.seconds) - left, self.y(rows.len()));
            bars += &format!(
                r#"<rect class="gift {name}" x="{left}" y="{top}" width="{wide}" height="{tall}" rx="4"/>"#
            );
            // The end of a preview cuts its last bars short.
            if LETTER * label.len() as f64 <= wide {
                let (x, y) = (left + wide / 2.0, top + tall / 2.0);
                labels += &format!(r#"<text x="{x}" y="{y}">{label}</text>"#);
            }
        }
        let (width, height) = (self.width(), self.height());
        let fences: String = (self.arrivals())
            .map(|first| format!("M{} 0v{height}", self.x(first.start)))
            .collect();
        let places: String = (0..=self.seconds)
            .map(|second| format!("{},0 ", self.x(second)))
            .collect();
        format!(
            r#"{bars}<path class="now" data-places="{places}" d="M0 0V{height}"/><rect class="later" data-places="{places}" x="1" width="{width}" height="{height}"/><path class="fence" d="{fences}"/><g class="errands">{labels}</g>"#
        )
    }

    /// The houses and the seconds, which stay in view above the rows.
    fn head(&self) -> String {
        let [left, top, width, _] = self.frame();
        let mut shapes = format!(
            r#"<rect class="blind" x="{left}" y="{top}" width="{width}" height="{HEAD}"/>"#
        );
        let ends = self.arrivals().skip(1).map(|next| next.start);
        for (first, end) in self.arrivals().zip(ends.chain([self.seconds])) {
            let (left, end, name) = (self.x(first.start), self.x(end), house(first));
            shapes += &format!(
                r#"<path class="fence" d="M{left} -38v18"/><text class="axis start" x="{}" y="-29" data-until="{end}">{name}</text>"#,
                left + 3.0
            );
        }
        let width = LETTER * self.seconds.to_string().len() as f64 + 28.0;
        let tick = [1, 2, 5].into_iter().find(|&tick| self.x(tick) >= width);
        shapes += r#"<text class="axis start" x="0" y="-9">0 s</text>"#;
        for second in (0..=self.seconds)
            .step_by(tick.unwrap_or(10) as usize)
            .skip(1)
        {
            let x = self.x(second);
            shapes += &format!(r#"<text class="axis" x="{x}" y="-9">{second}</text>"#);
        }
        format!(r#"<g data-pinned="top">{shapes}</g>"#)
    }

    /// What the rows stand for, which stays in view at the left.
    fn names(&self) -> String {
        let name =
            |y: f64, name: &str| format!(r#"<text class="axis end" x="-8" y="{y}">{name}</text>"#);
        let row = |row: usize| {
            let middle = self.y(row) + self.row / 2.0;
            match self.roster.is_merged {
                true => name(middle, "at work"),
                false => name(middle, &format!("elf {}", row + 1)),
            }
        };
        let mut names: String = (0..self.roster.rows()).map(row).collect();
        if self.roster.is_merged {
            names += &name(self.height() - 12.0, "waiting");
        }
        let height = self.height() + 6.0;
        format!(
            r#"<g data-pinned="left"><rect class="blind" x="-{MARGIN}" width="{}" height="{height}"/>{names}</g>"#,
            MARGIN - 2.0
        )
    }
}

fn house(dispatch: &Dispatch) -> String {
    format!("house {}", dispatch.house + 1)
}
