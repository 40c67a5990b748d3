//! The challenge and reply by which both ends of a connection prove that they belong to the search.
//!
//! | From | Sends 32 bytes |
//! | --- | --- |
//! | both | a random challenge; the caller's begins with its number |
//! | caller | its proof: an HMAC of both challenges |
//! | listener | its own proof, or zeros if the caller's was wrong |
//!
//! So a stranger that calls gets nothing that depends on the secret or the search.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;

use hmac::{Hmac, Mac};
use sha2::Sha256;

/// An HMAC under the secret, which has taken in what names the search.
pub(super) type Key = Hmac<Sha256>;
type Message = [u8; 32];

pub(super) struct Greeting {
    pub(super) socket: TcpStream,
    /// The process that we dialled, or `None` if the other end dialled us.
    pub(super) dialled: Option<usize>,
    own: usize,
    ours: Message,
    theirs: Option<Message>,
}

impl Greeting {
    /// Sends the challenge of process `own`.
    pub(super) fn begin(
        mut socket: TcpStream,
        own: usize,
        dialled: Option<usize>,
    ) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        socket.set_nodelay(true)?;
        let mut ours = Message::default();
        getrandom::fill(&mut ours)?;
        if dialled.is_some() {
            ours[..8].copy_from_slice(&(own as u64).to_le_bytes());
        }
        socket.write_all(&ours)?;
        Ok(Self {
            socket,
            dialled,
            own,
            ours,
            theirs: None,
        })
    }

    /// The process at the other end, once it has given its proof. Until then this fails with
    /// `WouldBlock`, and on a wrong proof with `PermissionDenied`.
    pub(super) fn advance(&mut self, key: &Key) -> io::Result<usize> {
        let (heard, is_caller) = (self.receive()?, self.dialled.is_some());
        let theirs = self.theirs.unwrap_or(heard);
        // The listener's number keeps a proof from being relayed to another process.
        let listener = self.dialled.unwrap_or(self.own) as u64;
        let proof = |by_caller: bool, answered, asked| {
            let key = key.clone().chain_update(listener.to_le_bytes());
            key.chain_update([by_caller.into()])
                .chain_update([answered, asked].as_flattened())
        };
        let reply = proof(is_caller, theirs, self.ours).finalize().into_bytes();
        if self.theirs.replace(theirs).is_none() {
            if is_caller {
                self.socket.write_all(&reply)?;
            }
            return Err(ErrorKind::WouldBlock.into());
        }
        let is_right = proof(!is_caller, self.ours, theirs)
            .verify_slice(&heard)
            .is_ok();
        if !is_caller {
            self.socket
                .write_all(if is_right { &reply } else { &[0; 32] })?;
        }
        if !is_right {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let caller = u64::from_le_bytes(theirs.as_chunks().0[0]);
        Ok(self.dialled.unwrap_or(caller as usize))
    }

    /// The next message, if all of it has come.
    fn receive(&mut self) -> io::Result<Message> {
        let mut message = Message::default();
        if (1..message.len()).contains(&self.socket.peek(&mut message)?) {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.socket.read_exact(&mut message)?;
        Ok(message)
    }
}
