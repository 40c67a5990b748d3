//! Points, boxes and curved arrows.

pub type Point = (f64, f64);

pub fn distance(a: Point, b: Point) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

fn between(a: Point, b: Point, part: f64) -> Point {
    (a.0 + (b.0 - a.0) * part, a.1 + (b.1 - a.1) * part)
}

/// An upright box: its middle, and half its width and height.
#[derive(Clone, Copy)]
pub struct Area(pub Point, pub Point);

impl Area {
    /// How far `point` lies outside the box.
    pub fn gap_to(self, point: Point) -> f64 {
        let Area(middle, half) = self;
        let gap = |a: f64, b: f64, half: f64| ((a - b).abs() - half).max(0.0);
        gap(point.0, middle.0, half.0).hypot(gap(point.1, middle.1, half.1))
    }

    pub fn overlaps(self, Area(middle, half): Area) -> bool {
        Area(self.0, (self.1.0 + half.0, self.1.1 + half.1)).gap_to(middle) == 0.0
    }
}

/// The left, top, width and height of the least box around `areas`.
pub fn bounds(areas: &[Area]) -> [f64; 4] {
    let span = |axis: fn(Point) -> f64| {
        let ends = |sign: f64| (areas.iter()).map(move |area| axis(area.0) + sign * axis(area.1));
        let low = ends(-1.0).fold(f64::MAX, f64::min).floor();
        (low, ends(1.0).fold(f64::MIN, f64::max).ceil() - low)
    };
    let ((left, width), (top, height)) = (span(|at| at.0), span(|at| at.1));
    [left, top, width, height]
}

/// A quadratic Bézier curve: its start, its control point and its tip.
#[derive(Clone, Copy)]
pub struct Arrow([Point; 3]);

impl Arrow {
    /// From the rim of one disc to that of another, with its middle about `bend` to one side.
    pub fn joining(from: Point, to: Point, radius: f64, bend: f64) -> Arrow {
        let (x, y) = between(from, to, 0.5);
        let bend = 2.0 * bend / distance(from, to);
        let pull = (x - (to.1 - from.1) * bend, y + (to.0 - from.0) * bend);
        let rim = |centre| between(centre, pull, radius / distance(centre, pull));
        Arrow([rim(from), pull, rim(to)])
    }

    /// Out of a disc in the direction `angle`, and back into it.
    pub fn looping(centre: Point, radius: f64, angle: f64, reach: f64) -> Arrow {
        let at = |turn: f64, out: f64| {
            let (sin, cos) = (angle + turn).sin_cos();
            (centre.0 + out * cos, centre.1 + out * sin)
        };
        Arrow([at(-0.45, radius), at(0.0, radius + reach), at(0.45, radius)])
    }

    pub fn at(self, part: f64) -> Point {
        let [start, pull, tip] = self.0;
        between(between(start, pull, part), between(pull, tip, part), part)
    }

    pub fn points(self) -> [Point; 31] {
        std::array::from_fn(|i| self.at((i + 1) as f64 / 32.0))
    }

    pub fn path(self) -> String {
        let [start, pull, tip] = self.0;
        let neck = between(tip, pull, 9.0 / distance(tip, pull));
        let wing = ((tip.1 - neck.1) * 0.6, (neck.0 - tip.0) * 0.6);
        let [left, right] =
            [1.0, -1.0].map(|side| (neck.0 + side * wing.0, neck.1 + side * wing.1));
        let [start, pull, tip, left, right] =
            [start, pull, tip, left, right].map(|(x, y)| format!("{x:.1} {y:.1}"));
        format!("M{start}Q{pull} {tip}M{left}L{tip}L{right}")
    }
}
