//! What a puzzle gives to its page.

use statesearch::Status;
use statesearch::puzzles::Answer;

use crate::output;
use crate::puzzle::Puzzle;

/// A puzzle that has a picture.
pub trait Pictured: Puzzle + Sized {
    /// The first words of the page's title.
    const NAME: &str;
    /// What the answer counts.
    const VALUE: &str;
    /// Whether the answer comes from one search, whose progress then makes a curve.
    const ONE_SEARCH: bool = true;

    fn picture(&self, answer: &Answer<Self::Plan>) -> Picture;

    /// The headline and the status beside it.
    fn verdict(&self, answer: &Answer<Self::Plan>) -> (String, Status) {
        (output::headline(self, answer), answer.status)
    }
}

/// What [`Report::animation`](statesearch::Report::animation) plays.
pub struct Picture {
    /// The left, top, width and height of what is drawn.
    pub(super) frame: [f64; 4],
    /// The fewest pixels to a unit at which the shapes can be told apart. Text sees to itself.
    pub(super) min_scale: f64,
    /// SVG shapes. They hold numbers and fixed words, never a user's text.
    pub(super) shapes: String,
    /// Each colour in CSS, and what it stands for.
    pub(super) legend: Vec<(&'static str, String)>,
    pub(super) captions: Vec<String>,
    /// Remarks, such as how a large puzzle was summarised.
    pub(super) notes: Vec<String>,
}
