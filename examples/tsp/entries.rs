//! The keywords and sections of a TSPLIB file.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

/// The keywords that are read.
const READ: [&str; 6] = [
    "TYPE",
    "DIMENSION",
    "EDGE_WEIGHT_TYPE",
    "EDGE_WEIGHT_FORMAT",
    "EDGE_WEIGHT_SECTION",
    "NODE_COORD_SECTION",
];
/// The keywords whose numbers do not change the problem.
const REMARKS: [&str; 4] = ["NAME", "COMMENT", "DISPLAY_DATA_SECTION", "TOUR_SECTION"];
/// The keywords that make it another problem, as every other section does.
const REFUSED: [&str; 5] = ["CAPACITY", "FIXED_EDGES", "SALESMEN", "SCALE", "VEHICLES"];

/// A word, after the number of its line.
pub type Word<'a> = (usize, &'a str);

/// The words of each keyword's value or section.
pub struct Entries<'a>(HashMap<String, Vec<Word<'a>>>);

impl<'a> Entries<'a> {
    /// A keyword may be in any case, and its colon may be left out. Titles are skipped.
    pub fn new(text: &'a str) -> Result<Self> {
        let (mut entries, mut key) = (HashMap::<_, Vec<_>>::new(), "COMMENT".to_owned());
        for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            let line = line.split_once('#').map_or(line, |parts| parts.0);
            let mut words = words(line);
            if words
                .first()
                .is_some_and(|word| word.parse::<f64>().is_err())
            {
                let name = words.remove(0);
                key = name.to_ascii_uppercase();
                let is_known = READ.contains(&&*key) || REMARKS.contains(&&*key);
                ensure!(
                    is_known || !(key.ends_with("_SECTION") || REFUSED.contains(&&*key)),
                    "line {number}: found {name:.30}, expected a plain tour that may take any edge"
                );
                ensure!(
                    !(READ.contains(&&*key) && entries.contains_key(&key)),
                    "line {number}: found {key} twice, expected one instance in a file"
                );
            } else {
                ensure!(
                    words.is_empty() || READ.contains(&&*key) || REMARKS.contains(&&*key),
                    "line {number}: found numbers after {key:.30}, expected them straight after \
                     NODE_COORD_SECTION or EDGE_WEIGHT_SECTION"
                );
            }
            let words = words.into_iter().map(|word| (number, word));
            entries.entry(key.clone()).or_default().extend(words);
        }
        Ok(Self(entries))
    }

    /// The words after `key`, if there are any.
    pub fn get(&self, key: &str) -> Option<&[Word<'a>]> {
        self.0
            .get(key)
            .map(Vec::as_slice)
            .filter(|words| !words.is_empty())
    }

    pub fn require(&self, key: &str) -> Result<&[Word<'a>]> {
        (self.get(key)).with_context(|| format!("found no {key}, expected a TSPLIB file"))
    }

    /// The first word after `key`, in capitals.
    pub fn choice(&self, key: &str) -> Option<(usize, String)> {
        let (line, word) = self.get(key)?[0];
        Some((line, word.to_ascii_uppercase()))
    }

    /// The numbers after `key`, of which there must be `count`.
    pub fn numbers(&self, key: &str, count: usize) -> Result<Vec<f64>> {
        let parse = |&(line, word): &Word| {
            let complaint =
                || format!("line {line}: found {word:.20}, expected a number such as 3.5");
            word.parse().ok().with_context(complaint)
        };
        let numbers: Vec<f64> = self
            .require(key)?
            .iter()
            .map(parse)
            .collect::<Result<_>>()?;
        let found = numbers.len();
        ensure!(
            found == count,
            "found {found} numbers in {key}, expected {count}"
        );
        Ok(numbers)
    }
}

/// Commas part words only where nothing else does, so that `1 0,5 2` is refused and not misread.
fn words(line: &str) -> Vec<&str> {
    let words = line.split(|c: char| c.is_whitespace() || ":=;".contains(c));
    let words = words.map(|word| word.trim_matches([',', '"']));
    let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    if let [only] = words[..] {
        words = only.split(',').map(|word| word.trim_matches('"')).collect();
    }
    words
}
