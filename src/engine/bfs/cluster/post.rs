//! Rounds of letters, as the search's own thread sees them.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::courier::{Farewell, News, Order, serve};
use super::handshake::connect;
use super::{Cluster, Terms};
use crate::runtime::{Error, Halt, Watch};

/// How often the limits are checked while waiting.
const POLL: Duration = Duration::from_millis(10);

/// What has come from one process. It is at most one round ahead.
#[derive(Default)]
struct Mailbox {
    letters: VecDeque<Vec<u8>>,
    farewell: Option<Farewell>,
}

pub(super) struct Post {
    process: usize,
    mailboxes: Vec<Mailbox>,
    orders: Sender<Order>,
    news: Receiver<News>,
    courier: JoinHandle<()>,
}

impl Post {
    /// Waits for all the peers to join.
    pub(super) fn open(cluster: &Cluster, terms: Terms, watch: &Watch) -> Result<Self, Halt> {
        let sockets = connect(cluster, terms, watch)?;
        let ((orders, to_do), (tell, news)) = (channel(), channel());
        let own = cluster.clone();
        let unable = |error| format!("cannot start the cluster's connections: {error}");
        let courier = thread::Builder::new()
            .name("statesearch:courier".into())
            .spawn(move || {
                if let Err(error) = serve(&own, sockets, &to_do, &tell) {
                    let _ = tell.send(News::Broken(unable(error)));
                }
            });
        Ok(Self {
            process: cluster.process,
            mailboxes: cluster.hosts.iter().map(|_| Mailbox::default()).collect(),
            orders,
            news,
            courier: courier.map_err(|error| Error::Cluster(unable(error)))?,
        })
    }

    fn order(&self, order: Order) {
        // If the courier has ended, the next wait says why.
        let _ = self.orders.send(order);
        self.courier.thread().unpark();
    }

    /// Sends this round's letter to each process, this one included.
    pub(super) fn send(&mut self, letter_to: impl FnMut(usize) -> Vec<u8>) {
        let mut letters: Vec<_> = (0..self.mailboxes.len())
            .map(letter_to)
            .enumerate()
            .collect();
        let (_, own) = letters.remove(self.process);
        self.mailboxes[self.process].letters.push_back(own);
        self.order(Order::Send(letters));
    }

    /// Waits for this round's letter from each process, and hands them to `read`. If either step
    /// meets a limit, the round stays open.
    pub(super) fn receive<T>(
        &mut self,
        watch: &Watch,
        read: impl FnOnce(&[&[u8]]) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        self.wait(watch)?;
        let letters: Vec<_> = self
            .mailboxes
            .iter()
            .map(|from| &from.letters[0][..])
            .collect();
        let result = read(&letters)?;
        self.mailboxes
            .iter_mut()
            .for_each(|from| drop(from.letters.pop_front()));
        Ok(result)
    }

    fn wait(&mut self, watch: &Watch) -> Result<(), Halt> {
        while let Some(awaited) = self.mailboxes.iter().find(|from| from.letters.is_empty()) {
            let complaint = match &awaited.farewell {
                Some(Farewell::Stopped(limit)) => return Err((*limit).into()),
                Some(Farewell::Failed(complaint)) => complaint.clone(),
                None => match self.news.recv_timeout(POLL) {
                    Ok(News::Letter(from, letter)) => {
                        self.mailboxes[from].letters.push_back(letter);
                        continue;
                    }
                    Ok(News::Left(from, farewell)) => {
                        self.mailboxes[from].farewell = Some(farewell);
                        continue;
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        watch.check()?;
                        continue;
                    }
                    Ok(News::Broken(complaint)) => complaint,
                    Err(RecvTimeoutError::Disconnected) => "a peer sent unreadable data".into(),
                },
            };
            return Err(Error::Cluster(complaint).into());
        }
        Ok(())
    }

    /// Tells the peers why this process leaves, and waits until they have heard.
    pub(super) fn close(self, farewell: Farewell) {
        self.order(Order::Leave(farewell));
        // A panic in the courier has already reached the search as an error.
        let _ = self.courier.join();
    }
}
