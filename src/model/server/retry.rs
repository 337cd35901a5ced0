//! When to ask a server again. There is no I/O here: the client does the waiting.

use reqwest::StatusCode;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MOST_RETRIES_WHEN_BROKEN: u32 = 2;
/// Counted only while the server answers nobody else.
const MOST_RETRIES_WHEN_BUSY: u32 = 7;
/// After this many failures in a row the server is taken to be down, and failures are quick.
const FAILURES_BEFORE_GIVING_UP: u32 = 8;
/// Attempts in a row that get no answer at all, after which a run stops. A server that has answered before gets more.
const SILENCES_WHEN_MUTE: u32 = 5;
const SILENCES_WHEN_FALLEN_MUTE: u32 = 12;

/// A failure that another attempt may get past.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Fault {
    /// The server is full or starting, and may have said for how long.
    Busy { retry_after: Option<Duration> },
    /// It can't be reached, failed inside, or broke off before the model had said anything.
    Broken,
    /// It took the request, and said nothing for the whole time-out.
    Silent,
    /// llama-server's slots share one context, and together they filled it.
    SharedContextFull,
}

impl Fault {
    pub fn of_status(status: StatusCode, retry_after: Option<&str>) -> Option<Self> {
        match status.as_u16() {
            429 | 502 | 503 | 529 => Some(Self::Busy { retry_after: retry_after.and_then(crate::http::retry_after) }),
            408 | 500 | 504 => Some(Self::Broken),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Busy { .. } => "busy",
            Self::Broken => "broken",
            Self::Silent => "silent",
            Self::SharedContextFull => "shared_context_full",
        }
    }
}

/// What all the requests to one server have seen of it.
#[derive(Default)]
pub(super) struct Health {
    failures_in_a_row: AtomicU32,
    silences_in_a_row: AtomicU32,
    /// Goes up with each piece of text and each reply.
    signs_of_life: AtomicU32,
}

impl Health {
    pub fn record_text(&self) {
        self.silences_in_a_row.store(0, Ordering::Relaxed);
        self.signs_of_life.fetch_add(1, Ordering::Relaxed);
    }

    pub fn record_reply(&self) {
        self.record_text();
        self.failures_in_a_row.store(0, Ordering::Relaxed);
    }

    pub fn record_failure(&self) {
        self.failures_in_a_row.fetch_add(1, Ordering::Relaxed);
    }

    pub fn is_mute(&self) -> bool {
        let has_answered = self.signs_of_life.load(Ordering::Relaxed) > 0;
        let most = if has_answered { SILENCES_WHEN_FALLEN_MUTE } else { SILENCES_WHEN_MUTE };
        self.silences_in_a_row.load(Ordering::Relaxed) >= most
    }

    fn is_down(&self) -> bool {
        self.failures_in_a_row.load(Ordering::Relaxed) >= FAILURES_BEFORE_GIVING_UP || self.is_mute()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Retry {
    No,
    After(Duration),
    /// One last time, with no other request in flight.
    Alone,
}

/// One request's attempts so far.
#[derive(Default)]
pub(super) struct Retries {
    faults: u32,
    breaks: u32,
    /// Since the server last showed life to any request.
    faults_in_silence: u32,
    signs_of_life_seen: u32,
}

impl Retries {
    pub fn after(&mut self, fault: Fault, health: &Health) -> Retry {
        let backoff = Duration::from_millis(100 << self.faults.min(6));
        self.faults += 1;
        // A server that is answering other requests is only full, and this one's turn will come.
        let signs_of_life = health.signs_of_life.load(Ordering::Relaxed);
        if signs_of_life != self.signs_of_life_seen {
            self.signs_of_life_seen = signs_of_life;
            self.faults_in_silence = 0;
        } else if fault == Fault::Silent {
            health.silences_in_a_row.fetch_add(1, Ordering::Relaxed);
        }
        self.faults_in_silence += 1;

        match fault {
            Fault::SharedContextFull => Retry::Alone,
            _ if health.is_down() => Retry::No,
            Fault::Busy { retry_after } if self.faults_in_silence <= MOST_RETRIES_WHEN_BUSY => {
                Retry::After(retry_after.unwrap_or(backoff).min(LONGEST_WAIT))
            }
            Fault::Broken | Fault::Silent if self.breaks < MOST_RETRIES_WHEN_BROKEN => {
                self.breaks += 1;
                Retry::After(backoff)
            }
            Fault::Busy { .. } | Fault::Broken | Fault::Silent => Retry::No,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUSY: Fault = Fault::Busy { retry_after: None };

    /// The milliseconds before each retry of a request that always meets this fault.
    fn waits(fault: Fault, health: &Health) -> Vec<u128> {
        let mut retries = Retries::default();
        let mut waits = Vec::new();
        while let Retry::After(wait) = retries.after(fault, health) {
            waits.push(wait.as_millis());
        }
        waits
    }

    #[test]
    fn the_wait_doubles_and_a_busy_server_gets_more_tries_than_a_broken_one() {
        assert_eq!(waits(Fault::Broken, &Health::default()), [100, 200]);
        assert_eq!(waits(BUSY, &Health::default()), [100, 200, 400, 800, 1600, 3200, 6400]);
    }

    #[test]
    fn a_busy_server_is_waited_for_as_long_as_it_answers_others() {
        let (mut retries, health) = (Retries::default(), Health::default());
        for _ in 0..50 {
            health.record_text();
            assert_ne!(retries.after(BUSY, &health), Retry::No);
        }
    }

    #[test]
    fn eight_failures_in_a_row_end_retries_until_a_reply_comes() {
        let health = Health::default();
        for _ in 0..FAILURES_BEFORE_GIVING_UP {
            assert!(!waits(BUSY, &health).is_empty());
            health.record_failure();
        }
        assert!(waits(BUSY, &health).is_empty() && waits(Fault::Broken, &health).is_empty());
        health.record_reply();
        assert!(!waits(BUSY, &health).is_empty());
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_and_is_honored_up_to_two_minutes() {
        let first_wait = |header| {
            let fault = Fault::of_status(StatusCode::TOO_MANY_REQUESTS, Some(header)).unwrap();
            waits(fault, &Health::default())[0]
        };
        assert_eq!(["1.5", "86400", "Fri, 01 Jan 2100 00:00:00 GMT"].map(first_wait), [1500, 120_000, 120_000]);
        assert_eq!(["-1", "soon", "Sat, 01 Jan 2000 00:00:00 GMT"].map(first_wait), [100; 3]);
    }
}
