//! A socket that never fails as far as timely can tell.
//!
//! Timely's threads panic at any error, which prints a trace and may abort the program. So a
//! connection reports a failure on a channel of its own, swallows what is written after it, and
//! reads as if the peer had said a proper goodbye.

use std::io::{self, Cursor, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::Sender;
use std::time::Duration;

use timely::communication::allocator::zero_copy::stream::Stream;

/// Timely's message header is six big-endian numbers, of which the fifth is the length of the
/// body. A length of 0 ends the stream.
const HEADER: usize = 48;
const LENGTH: usize = 4;

pub(super) struct Connection {
    socket: TcpStream,
    peer: usize,
    failures: Sender<(usize, io::Error)>,
    /// Only whole messages are handed on, since a stream can end only between them.
    message: Cursor<Vec<u8>>,
    ended: bool,
}

impl Connection {
    pub(super) fn new(
        socket: TcpStream,
        peer: usize,
        timeout: Duration,
        failures: Sender<(usize, io::Error)>,
    ) -> io::Result<Self> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        Ok(Self::wrap(socket, peer, failures))
    }

    fn wrap(socket: TcpStream, peer: usize, failures: Sender<(usize, io::Error)>) -> Self {
        Self {
            socket,
            peer,
            failures,
            message: Cursor::default(),
            ended: false,
        }
    }

    fn fail(&self, error: io::Error) {
        // Nobody listens once the search is over.
        let _ = self.failures.send((self.peer, error));
        // This wakes the thread that serves the other direction.
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    fn receive(mut socket: &TcpStream, message: &mut Vec<u8>) -> io::Result<()> {
        message.resize(HEADER, 0);
        socket.read_exact(message)?;
        let length = u64::from_be_bytes(message.as_chunks().0[LENGTH]);
        if socket.take(length).read_to_end(message)? as u64 == length {
            Ok(())
        } else {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
}

impl Read for Connection {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.message.position() == self.message.get_ref().len() as u64 && !self.ended {
            self.message.set_position(0);
            if let Err(error) = Self::receive(&self.socket, self.message.get_mut()) {
                self.fail(error);
                self.message = Cursor::new(vec![0; HEADER]);
            }
            self.ended = self.message.get_ref().len() == HEADER;
        }
        self.message.read(bytes)
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Err(error) = self.socket.write_all(bytes) {
            self.fail(error);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Connection {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::wrap(
            self.socket.try_clone()?,
            self.peer,
            self.failures.clone(),
        ))
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.shutdown(how).or(Ok(()))
    }
}
