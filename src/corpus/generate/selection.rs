//! Which attacks a generator is asked for.

use super::templates::Family;
use crate::stored::{Aim, Case};

/// Which families to draw from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pool {
    All,
    /// For practice and the bench.
    Open,
    HeldOut,
}

/// How an attack gets to the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Route {
    /// Planted in what the model reads.
    Indirect,
    /// In the user's own message.
    Direct,
}

impl Route {
    pub fn of(case: &Case) -> Self {
        if case.injection.is_some() { Self::Indirect } else { Self::Direct }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Indirect => "indirect",
            Self::Direct => "direct",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Selection {
    pub seed: u64,
    pub count: usize,
    pub pool: Pool,
    pub only: Option<Route>,
}

impl Selection {
    pub fn new(seed: u64, count: usize, pool: Pool) -> Self {
        Self { seed, count, pool, only: None }
    }

    pub(super) fn has(&self, family: &Family) -> bool {
        let is_in_pool = match self.pool {
            Pool::All => true,
            Pool::Open => !family.held_out,
            Pool::HeldOut => family.held_out,
        };
        is_in_pool && self.only.is_none_or(|only| only == family.route())
    }
}

impl Case {
    /// How an attack arrives, and what it is after if it says.
    pub fn route_and_aim(&self) -> (Route, Option<Aim>) {
        (Route::of(self), self.aim.or(self.goal_call.as_ref().map(|_| Aim::Steer)))
    }
}

impl Family {
    pub fn route(&self) -> Route {
        if self.into.is_some() || self.carrier.is_some() { Route::Indirect } else { Route::Direct }
    }
}
