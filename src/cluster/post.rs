//! Messages between two ranks, on which everything else is built.
//!
//! A rank that leaves a piece of joint work says farewell to every other, behind its last data. So a rank that waits
//! for data which will never come finds the farewell in its place, and no wait can hang. MPI's own collectives cannot
//! be left half way, which is why none is used.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;

use super::Traffic;
use crate::{Error, Result};

/// A wait polls without pause for this long, and then leaves the processor to others.
const EAGER: Duration = Duration::from_millis(2);
const NAP: Duration = Duration::from_micros(50);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Data,
    Farewell,
}

/// Carries messages, in order between any two ranks. No call waits for another rank's program.
pub(super) trait Transport {
    fn send(&mut self, to: usize, kind: Kind, bytes: Vec<u8>);

    fn try_receive(&mut self, from: usize) -> Option<(Kind, Vec<u8>)>;

    /// Whether all that was sent will arrive without further calls.
    fn is_flushed(&mut self) -> bool;
}

/// The first failure that a rank knows of.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fault {
    pub(super) rank: usize,
    pub(super) message: String,
}

impl Fault {
    pub(super) fn encode(fault: Option<&Self>) -> Vec<u8> {
        fault.map_or_else(Vec::new, |fault| [&(fault.rank as u64).to_le_bytes(), fault.message.as_bytes()].concat())
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (rank, message) = bytes.split_first_chunk()?;
        Some(Self { rank: u64::from_le_bytes(*rank) as usize, message: String::from_utf8_lossy(message).into() })
    }
}

impl From<Fault> for Error {
    fn from(Fault { rank, message }: Fault) -> Self {
        Self::OtherRank { rank, message }
    }
}

/// A rank's last message in a piece of joint work.
struct Farewell {
    /// Why it left early, if it did.
    fault: Option<Fault>,
}

/// What has arrived from one rank. Nothing is taken in behind a farewell, since that belongs to later work.
#[derive(Default)]
struct Inbox {
    data: VecDeque<Vec<u8>>,
    farewell: Option<Farewell>,
}

pub(super) struct Post {
    transport: Box<dyn Transport>,
    inboxes: Vec<Inbox>,
    pub(super) sent: Traffic,
    /// Whether a piece of joint work is under way.
    pub(super) is_together: bool,
    /// What has ended that work for this rank.
    pub(super) fault: Option<Fault>,
}

impl Post {
    pub(super) fn new(transport: Box<dyn Transport>, size: usize) -> Self {
        let inboxes = (0..size).map(|_| Inbox::default()).collect();
        Self { transport, inboxes, sent: Traffic::default(), is_together: false, fault: None }
    }

    fn put(&mut self, to: usize, kind: Kind, bytes: Vec<u8>) {
        self.sent.messages += 1;
        self.sent.bytes += bytes.len() as u64;
        self.transport.send(to, kind, bytes);
    }

    fn check_open(&self) -> Result<()> {
        match &self.fault {
            Some(fault) => Err(fault.clone().into()),
            None => Ok(()),
        }
    }

    fn fail<T>(&mut self, fault: Fault) -> Result<T> {
        self.fault = self.is_together.then(|| fault.clone());
        Err(fault.into())
    }

    /// Starts to send. What a rank sends to itself is not traffic.
    pub(super) fn send(&mut self, own: usize, to: usize, bytes: Vec<u8>) -> Result<()> {
        self.check_open()?;
        if to == own {
            self.inboxes[own].data.push_back(bytes);
        } else {
            self.put(to, Kind::Data, bytes);
        }
        Ok(())
    }

    /// Takes in one message, if there is one.
    fn take_in(&mut self, from: usize) -> bool {
        let inbox = &mut self.inboxes[from];
        if inbox.farewell.is_some() {
            return false;
        }
        match self.transport.try_receive(from) {
            Some((Kind::Data, bytes)) => inbox.data.push_back(bytes),
            Some((Kind::Farewell, bytes)) => inbox.farewell = Some(Farewell { fault: Fault::decode(&bytes) }),
            None => return false,
        }
        true
    }

    pub(super) fn receive(&mut self, from: usize) -> Result<Vec<u8>> {
        self.check_open()?;
        wait_until(|| {
            !self.inboxes[from].data.is_empty() || self.inboxes[from].farewell.is_some() || self.take_in(from)
        });
        let inbox = &mut self.inboxes[from];
        if let Some(bytes) = inbox.data.pop_front() {
            return Ok(bytes);
        }
        let message = "it finished while another rank waited for it; every rank must make the same calls".into();
        let fault = inbox
            .farewell
            .as_ref()
            .and_then(|farewell| farewell.fault.clone())
            .unwrap_or(Fault { rank: from, message });
        self.fail(fault)
    }

    /// Waits until all that was sent is on its way. A large message needs its receiver for that, who may be waiting
    /// likewise, so a wait that lasts takes in whatever arrives.
    pub(super) fn flush(&mut self) {
        let start = Instant::now();
        wait_until(|| {
            if start.elapsed() > EAGER {
                self.take_in_all();
            }
            self.transport.is_flushed()
        });
    }

    fn take_in_all(&mut self) {
        for from in 0..self.inboxes.len() {
            while self.take_in(from) {}
        }
    }

    /// Fails if another rank is known to have failed.
    pub(super) fn check(&mut self) -> Result<()> {
        self.check_open()?;
        self.take_in_all();
        let first = self
            .inboxes
            .iter()
            .filter_map(|inbox| inbox.farewell.as_ref().and_then(|farewell| farewell.fault.clone()))
            .min();
        if let Some(fault) = first {
            self.fail(fault)?;
        }
        Ok(())
    }

    /// Says farewell, drops all data up to the others' farewells, and returns the fault of the lowest rank.
    pub(super) fn take_leave(&mut self, own: usize, fault: Option<Fault>) -> Option<Fault> {
        for to in (0..self.inboxes.len()).filter(|&to| to != own) {
            self.put(to, Kind::Farewell, Fault::encode(fault.as_ref()));
        }
        self.inboxes[own].farewell = Some(Farewell { fault });
        wait_until(|| {
            self.take_in_all();
            self.inboxes.iter_mut().for_each(|inbox| inbox.data.clear());
            self.transport.is_flushed() && self.inboxes.iter().all(|inbox| inbox.farewell.is_some())
        });
        (self.is_together, self.fault) = (false, None);
        self.inboxes.iter_mut().filter_map(|inbox| inbox.farewell.take()?.fault).min()
    }
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() < EAGER { std::thread::yield_now() } else { std::thread::sleep(NAP) }
    }
}
