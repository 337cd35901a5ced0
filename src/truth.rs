//! The answer to a question that can't always be answered.

/// There is no conversion to `bool`: a caller must say which way its doubt falls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[must_use]
pub enum Truth {
    No,
    CantTell,
    Yes,
}

impl Truth {
    /// For what must be shown, such as that a value passes a gate rule.
    pub fn is_certain(self) -> bool {
        self == Self::Yes
    }

    /// For what must be ruled out, such as that a call is forbidden.
    pub fn is_possible(self) -> bool {
        self != Self::No
    }

    pub fn any(answers: impl IntoIterator<Item = Self>) -> Self {
        answers.into_iter().max().unwrap_or(Self::No)
    }

    pub fn all(answers: impl IntoIterator<Item = Self>) -> Self {
        answers.into_iter().min().unwrap_or(Self::Yes)
    }

    /// The answer on which every reading of one thing agrees.
    pub fn agreed(readings: impl IntoIterator<Item = bool>) -> Self {
        let mut readings = readings.into_iter();
        match readings.next() {
            Some(first) if readings.all(|other| other == first) => first.into(),
            _ => Self::CantTell,
        }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::CantTell => Self::CantTell,
            Self::Yes => Self::No,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Truth::{self, CantTell, No, Yes};

    #[test]
    fn doubt_survives_every_combination_that_does_not_settle_it() {
        assert_eq!([Truth::any([No, CantTell]), Truth::all([Yes, CantTell]), !CantTell], [CantTell; 3]);
        assert_eq!([Truth::any([Yes, CantTell]), Truth::all([No, CantTell])], [Yes, No]);
        assert_eq!(
            [Truth::agreed([true, false]), Truth::agreed([]), Truth::agreed([false; 2])],
            [CantTell, CantTell, No]
        );
        assert!(CantTell.is_possible() && !CantTell.is_certain());
    }
}
