//! The other processes of a search, if there are any.

use super::identity::Identity;
use super::record::{Share, put_numbers, take_numbers};
use crate::runtime::{Context, Error, Halt, Watch};

/// The most bytes of successors in a message, unless one record has more.
pub(super) const LONGEST_MESSAGE: usize = 1 << 20;

/// The processes of a search, which talk in bulk-synchronous rounds.
pub(crate) trait Peers: Send {
    fn share(&self) -> Share;

    /// Waits for the others, and checks that they run the same search to the same `depth`. After a
    /// limit, the next call goes on waiting.
    fn join(
        &mut self,
        _: &Identity,
        _depth: u32,
        _has_folder: bool,
        _: &Watch,
    ) -> Result<(), Halt> {
        Ok(())
    }

    /// Sends a message to each process, this one included, and waits for one from each. After a
    /// limit, the next call sends nothing and goes on waiting.
    fn exchange(
        &mut self,
        message_to: &mut dyn FnMut(usize) -> Vec<u8>,
        watch: &Watch,
    ) -> Result<Vec<Vec<u8>>, Halt>;

    /// Notes how a step of the search ended, in case it was the last.
    fn note(&mut self, _: Option<&Halt>, _: &Context) {}
}

impl dyn Peers {
    /// The `numbers` of each process. With none, this is a barrier.
    pub(super) fn all_gather<const N: usize>(
        &mut self,
        numbers: [u64; N],
        watch: &Watch,
    ) -> Result<Vec<[u64; N]>, Halt> {
        let messages = self.exchange(&mut |_| put_numbers(numbers), watch)?;
        let all = messages
            .iter()
            .map(|message| take_numbers(&mut &message[..]));
        Ok(all.collect::<Option<_>>().ok_or_else(garbled)?)
    }
}

/// The only process of a search.
pub(crate) struct Alone;

impl Peers for Alone {
    fn share(&self) -> Share {
        Share::WHOLE
    }

    fn exchange(
        &mut self,
        message_to: &mut dyn FnMut(usize) -> Vec<u8>,
        _: &Watch,
    ) -> Result<Vec<Vec<u8>>, Halt> {
        Ok(vec![message_to(0)])
    }
}

pub(super) fn garbled() -> Error {
    #[cfg(feature = "cluster")]
    return Error::Cluster("a peer sent data that does not fit this search".into());
    #[cfg(not(feature = "cluster"))]
    unreachable!("a process that is alone reads only its own messages")
}
