//! What a saved pattern database was made for.

const BACKWARDS: u64 = 1;
const RANKED: u64 = 2;
const ENCODED: u64 = 4;

pub(super) struct Identity {
    /// The user's name for the rules and their parameters.
    pub(super) name: String,
    /// Such as `MinCost<u32>`.
    pub(super) objective: String,
    /// Whether it is built from the goals, and not from the starts.
    pub(super) backwards: bool,
    /// The size of the ranking, and the width of the encoding.
    pub(super) ranks: Option<u64>,
    pub(super) width: Option<u64>,
    /// The labels of the canonical goals, in order.
    pub(super) goals: Vec<u8>,
    /// Those of the starts. A backward build does not depend on them, and has none.
    pub(super) starts: Vec<u8>,
}

impl Identity {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let kind = u64::from(self.backwards) * BACKWARDS
            + u64::from(self.ranks.is_some()) * RANKED
            + u64::from(self.width.is_some()) * ENCODED;
        let numbers = [kind, self.ranks.unwrap_or(0), self.width.unwrap_or(0)];
        let mut bytes = numbers.map(u64::to_le_bytes).concat();
        let (name, objective) = (self.name.as_bytes(), self.objective.as_bytes());
        for string in [name, objective, &self.goals, &self.starts] {
            bytes.extend((string.len() as u64).to_le_bytes());
            bytes.extend(string);
        }
        bytes
    }

    pub(super) fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let bytes = &mut bytes;
        let (kind, ranks, width) = (number(bytes)?, number(bytes)?, number(bytes)?);
        let identity = Self {
            name: String::from_utf8(string(bytes)?).ok()?,
            objective: String::from_utf8(string(bytes)?).ok()?,
            backwards: kind & BACKWARDS != 0,
            ranks: (kind & RANKED != 0).then_some(ranks),
            width: (kind & ENCODED != 0).then_some(width),
            goals: string(bytes)?,
            starts: string(bytes)?,
        };
        (kind <= BACKWARDS + RANKED + ENCODED && bytes.is_empty()).then_some(identity)
    }

    /// What sets `found` apart from this database, if anything.
    pub(super) fn difference(&self, found: &Self) -> Option<String> {
        let aspects: [fn(&Self) -> String; 5] = [
            |of| format!("the name {:?}", of.name),
            |of| format!("the objective {}", of.objective.escape_debug()),
            |of| match of.backwards {
                true => "a build from the goals".into(),
                false => "a build from the starts".into(),
            },
            |of| (of.ranks).map_or("no ranking".into(), |size| format!("{size} ranks")),
            |of| {
                (of.width).map_or("no encoding".into(), |size| {
                    format!("states of {size} bytes")
                })
            },
        ];
        let mut pairs = aspects.iter().map(|aspect| (aspect(found), aspect(self)));
        match pairs.find(|(found, expected)| found != expected) {
            Some((found, expected)) => Some(format!("found {found}, expected {expected}")),
            None if found.starts != self.starts => Some("it has other starts".into()),
            None if found.goals != self.goals => Some("it has other goals".into()),
            None => None,
        }
    }
}

fn number(bytes: &mut &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?))
}

fn string(bytes: &mut &[u8]) -> Option<Vec<u8>> {
    let length = usize::try_from(number(bytes)?).ok()?;
    Some(bytes.split_off(..length)?.into())
}
