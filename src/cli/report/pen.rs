//! Short SVG paths along the rows and columns of a grid.

/// A row and a column, which may be just outside the grid.
pub type Place = (isize, isize);

/// Writes relative moves and joins lines that run on, since a field may need a million of them.
#[derive(Default)]
pub struct Pen {
    path: String,
    /// The line that may still grow.
    open: Option<(Place, Place)>,
    /// Where the path ends.
    end: Option<Place>,
}

impl Pen {
    /// Draws between two places in one row or column.
    pub fn line(&mut self, from: Place, to: Place) {
        let heading = |from: Place, to: Place| (to.0.cmp(&from.0), to.1.cmp(&from.1));
        match &mut self.open {
            Some((start, end)) if *end == from && heading(*start, *end) == heading(from, to) => {
                *end = to;
            }
            _ => {
                self.flush();
                self.open = Some((from, to));
            }
        }
    }

    pub fn finish(mut self) -> String {
        self.flush();
        self.path
    }

    fn flush(&mut self) {
        let Some((from, to)) = self.open.take() else {
            return;
        };
        self.path += &match self.end.replace(to) {
            None => format!("M{} {}", from.1, from.0),
            Some(end) if end == from => String::new(),
            Some(end) => format!("m{} {}", from.1 - end.1, from.0 - end.0),
        };
        self.path += &match to.0 - from.0 {
            0 => format!("h{}", to.1 - from.1),
            down => format!("v{down}"),
        };
    }
}
