//! A socket that never fails as far as timely can tell.
//!
//! Timely's threads panic at any error, which prints a trace and may abort the program. So a
//! connection reports a failure by a way of its own, swallows what is written after it, and
//! reads as if the peer had said a proper goodbye.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use timely::communication::allocator::zero_copy::stream::Stream;

/// Timely's header of a message is six big-endian numbers. A length of 0 ends the stream.
const HEADER: usize = 48;
/// More than timely wraps a message in.
const WRAPPING: usize = 1 << 12;

/// What may pass to process `own`, and whom to tell the cause of a failure.
pub(super) struct Route {
    pub(super) own: u64,
    /// The most bytes in a message of the search.
    pub(super) longest: usize,
    pub(super) timeout: Duration,
    pub(super) on_failure: Box<dyn Fn(String) + Send + Sync>,
}

pub(super) struct Connection {
    socket: TcpStream,
    route: Arc<Route>,
    /// Only whole messages are handed on, since a stream can end only between them.
    message: Cursor<Vec<u8>>,
}

impl Connection {
    pub(super) fn new(socket: TcpStream, route: Arc<Route>) -> io::Result<Self> {
        socket.set_nonblocking(false)?;
        socket.set_read_timeout(Some(route.timeout))?;
        socket.set_write_timeout(Some(route.timeout))?;
        Ok(Self {
            socket,
            route,
            message: Cursor::default(),
        })
    }

    fn fail(&self, error: io::Error) {
        (self.route.on_failure)(match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                format!("it has been silent for {:?}", self.route.timeout)
            }
            ErrorKind::UnexpectedEof => "it closed the connection".into(),
            _ => error.to_string(),
        });
        // This wakes the thread that serves the other direction.
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    /// Reads one message. Timely would believe any length and any target in its header.
    fn receive(&mut self) -> io::Result<()> {
        let (message, Route { own, longest, .. }) = (self.message.get_mut(), &*self.route);
        message.resize(HEADER, 0);
        self.socket.read_exact(message)?;
        let [first, end, length] =
            [2, 3, 4].map(|at| u64::from_be_bytes(message.as_chunks().0[at]));
        let is_for_us = (first, end) == (*own, own + 1);
        if length > (longest + WRAPPING) as u64 || (length > 0 && !is_for_us) {
            return Err(io::Error::other(
                "it sent a message that does not fit this search",
            ));
        }
        message.resize(HEADER + length as usize, 0);
        self.socket.read_exact(&mut message[HEADER..])
    }
}

impl Read for Connection {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let len = self.message.get_ref().len();
        if self.message.position() == len as u64 && len != HEADER {
            self.message.set_position(0);
            if let Err(error) = self.receive() {
                self.fail(error);
                self.message = Cursor::new(vec![0; HEADER]);
            }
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
        Self::new(self.socket.try_clone()?, self.route.clone())
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.shutdown(how).or(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn a_message_that_is_too_long_or_for_another_process_ends_the_stream() {
        for (first, end, length, passes) in [
            (1, 2, 8, true),
            (0, 1, 8, false),
            (1, 3, 8, false),
            (1, 2, 1 << 20, false),
            (1, 2, u64::MAX, false),
        ] {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let mut peer = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            let sent = [0, 0, first, end, length, 0, 7]
                .map(u64::to_be_bytes)
                .concat();
            peer.write_all(&sent).unwrap();

            let (failures, failed) = channel();
            let route = Route {
                own: 1,
                longest: 100,
                timeout: Duration::from_secs(60),
                on_failure: Box::new(move |cause| failures.send(cause).unwrap()),
            };
            let (mut heard, socket) = ([0; 100], listener.accept().unwrap().0);
            let count = Connection::new(socket, route.into())
                .unwrap()
                .read(&mut heard);
            let expected = if passes { sent } else { vec![0; HEADER] };
            assert_eq!(heard[..count.unwrap()], expected);
            assert_eq!(failed.try_recv().is_err(), passes);
        }
    }
}
