//! Putting a page together.

use statesearch::puzzles::Answer;
use statesearch::{Progress, Report, Status};

use super::picture::{Picture, Pictured};
use crate::compare::Compared;

/// The steps after which no colour in `pictures.css` changes any more.
const MAX_AGE: u32 = 10;

/// The page of one search.
pub fn page<P: Pictured>(
    puzzle: &P,
    input: &str,
    answer: &Answer<P::Plan>,
    history: &[Progress],
) -> Report {
    with_answer(titled::<P>(input), puzzle, answer, history)
}

/// The page of the best answer, with the table of all.
pub fn comparison<P: Pictured>(puzzle: &P, input: &str, compared: &Compared<P::Plan>) -> Report {
    let report = titled::<P>(input).comparison(&compared.table);
    let report = compared.credit().into_iter().fold(report, Report::note);
    match &compared.best {
        Some((_, answer)) => with_answer(report, puzzle, answer, &[]),
        None => report,
    }
}

fn titled<P: Pictured>(input: &str) -> Report {
    Report::new(format!("{} · {input}", P::NAME)).value_name(P::VALUE)
}

fn with_answer<P: Pictured>(
    report: Report,
    puzzle: &P,
    answer: &Answer<P::Plan>,
    history: &[Progress],
) -> Report {
    let Picture {
        frame: [left, top, width, height],
        min_scale,
        shapes,
        legend,
        captions,
        notes,
    } = puzzle.picture(answer);
    let style = include_str!("pictures.css");
    let svg = format!(
        r#"<svg viewBox="{left} {top} {width} {height}" data-min-scale="{min_scale}" data-max-age="{MAX_AGE}" role="img" aria-label="{}"><style>{style}</style>{shapes}</svg>"#,
        P::NAME
    );
    let remark = match answer.status {
        Status::Stopped(_) => answer.bound.map(|bound| puzzle.bound(bound)),
        _ => (answer.stats.expanded == 0).then(|| puzzle.why_no_search(answer.answer).into()),
    };
    let (headline, status) = puzzle.verdict(answer);
    let report = report
        .headline(headline)
        .effort(status, &answer.stats, history)
        .animation(svg, captions)
        .legend(legend);
    remark.into_iter().chain(notes).fold(report, Report::note)
}
