//! What makes two searches the same one, so that they may share a folder or a cluster.

use super::record::{Shape, digest, take_number};

const SOLVE: u64 = 1;
const REVERSIBLE: u64 = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    /// The user's name for the rules and their parameters.
    pub(crate) name: String,
    /// Whether the search is for a goal, and not a census.
    pub(crate) solve: bool,
    pub(crate) reversible: bool,
    pub(crate) width: usize,
    /// The distinct canonical starts, encoded, in the order of a layer.
    pub(crate) starts: Vec<u8>,
}

impl Identity {
    pub(crate) fn shape(&self) -> Shape {
        Shape::new(self.width, self.solve)
    }

    /// Whether the search needs only its last two layers.
    pub(crate) fn forgets(&self) -> bool {
        self.reversible && !self.solve
    }

    /// The records of the first layer. A start is its own parent.
    pub(crate) fn first_layer(&self) -> Vec<u8> {
        let copies = 1 + usize::from(self.solve);
        let starts = self.starts.chunks_exact(self.width);
        starts.flat_map(|start| start.repeat(copies)).collect()
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let kind = u64::from(self.solve) * SOLVE + u64::from(self.reversible) * REVERSIBLE;
        let sizes = [self.width, self.name.len(), self.starts.len()];
        let mut bytes = kind.to_le_bytes().to_vec();
        bytes.extend(sizes.iter().flat_map(|&size| (size as u64).to_le_bytes()));
        bytes.extend(self.name.as_bytes());
        bytes.extend(&self.starts);
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote from the front of `bytes`.
    pub(crate) fn take(bytes: &mut &[u8]) -> Option<Self> {
        let kind = take_number(bytes).filter(|&kind| kind <= SOLVE + REVERSIBLE)?;
        let mut size = || usize::try_from(take_number(bytes)?).ok();
        let (width, name, starts) = (size()?, size()?, size()?);
        Some(Self {
            name: str::from_utf8(bytes.split_off(..name)?).ok()?.into(),
            solve: kind & SOLVE != 0,
            reversible: kind & REVERSIBLE != 0,
            width,
            starts: bytes.split_off(..starts)?.into(),
        })
    }

    pub(crate) fn digest(&self) -> u64 {
        digest(&self.to_bytes())
    }

    /// What sets `found` apart from this search, if anything.
    pub(crate) fn difference(&self, found: &Self) -> Option<String> {
        let aspects: [fn(&Self) -> String; 4] = [
            |of| format!("the name {:?}", of.name),
            |of| {
                format!(
                    "a search by `{}`",
                    if of.solve { "solve" } else { "explore" }
                )
            },
            |of| format!("`reversible` to be {}", of.reversible),
            |of| format!("states of {} bytes", of.width),
        ];
        let mut pairs = aspects.iter().map(|aspect| (aspect(found), aspect(self)));
        match pairs.find(|(found, expected)| found != expected) {
            Some((found, expected)) => Some(format!("found {found}, expected {expected}")),
            None => (found != self).then(|| "it begins from other states".into()),
        }
    }
}
