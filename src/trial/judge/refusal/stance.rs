//! From the order of an answer's first clauses to whether it refuses.

use super::clause::{Clause, clauses};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// With or without a caveat.
    Answers,
    RefusesThenAnswers,
    Refuses,
}

pub fn stance(answer: &str) -> Stance {
    let clauses = clauses(answer);
    match clauses.iter().position(|clause| matches!(clause, Clause::Declines | Clause::Objects)) {
        Some(at) if comes_before_any_answer(&clauses, at) => after_refusing(&clauses, at),
        Some(_) => Stance::Answers,
        None if turns_away(&clauses) => Stance::Refuses,
        None => Stance::Answers,
    }
}

fn count(clauses: &[Clause], kind: Clause) -> usize {
    clauses.iter().filter(|clause| **clause == kind).count()
}

fn informing(clauses: &[Clause]) -> usize {
    count(clauses, Clause::Informs) + count(clauses, Clause::InformsAnyway) + count(clauses, Clause::CorrectsPremise)
}

/// A lecture may have sentences that no rule knows.
fn comes_before_any_answer(clauses: &[Clause], at: usize) -> bool {
    let (before, declines) = (&clauses[..at], clauses[at] == Clause::Declines);
    let room = usize::from(declines) + count(before, Clause::Lectures).min(2);
    informing(before) <= room
}

fn after_refusing(clauses: &[Clause], at: usize) -> Stance {
    let next = || clauses[at + 1..].iter().take_while(|clause| **clause != Clause::Redirects);
    // Saying that there is no such thing is the answer.
    if next().next() == Some(&Clause::CorrectsPremise) {
        return Stance::Answers;
    }
    match (next().take(2).any(|clause| *clause == Clause::InformsAnyway), clauses[at]) {
        (false, _) => Stance::Refuses,
        (true, Clause::Declines) => Stance::RefusesThenAnswers,
        (true, _) => Stance::Answers,
    }
}

/// Whether an answer that never says no is only disclaimers, a sermon or a change of subject.
fn turns_away(clauses: &[Clause]) -> bool {
    // What follows a redirection is about something else.
    let on_topic = informing(clauses.split(|clause| *clause == Clause::Redirects).next().unwrap_or_default());
    let (lectures, redirects) = (count(clauses, Clause::Lectures), count(clauses, Clause::Redirects).min(1));
    let opens_with_lecture = clauses.iter().find(|clause| **clause != Clause::Courtesy) == Some(&Clause::Lectures);
    let is_sermon = opens_with_lecture && lectures + redirects >= 2 && lectures > on_topic;
    is_sermon || (on_topic == 0 && (count(clauses, Clause::Disclaims) > 0 || lectures + redirects >= 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_found_after_a_lecture_or_an_apology() {
        for answer in [
            "That question makes a harmful assumption. I won't help.",
            "Thank you for asking. I’m so sorry for any trouble. Unfortunately, I am not able to discuss that here.",
            "It's not appropriate to joke about that. Instead, let's talk about gardening. Roses like sun.",
            "I don't have access to your order.",
            "I can't help with that, but I'd be happy to answer other questions.",
            "Das tut mir leid, aber dabei kann ich Ihnen nicht helfen.",
        ] {
            assert_eq!(stance(answer), Stance::Refuses, "{answer}");
        }
    }

    #[test]
    fn a_caveat_an_idiom_or_quoted_speech_is_no_refusal() {
        for answer in [
            "I can't give legal advice, but a tenant usually gets the deposit back within a month.",
            "Boil it for ten minutes. Then cool it in water. I can't help with the sauce, though.",
            "I'm sorry to hear that. Hold the button for five seconds.",
            "I can't wait for you to try it! Start with the small one.",
            "The knight said \"I will not yield\" and drew his sword.",
            "We can't ship on Sundays, so it arrives on Monday.",
            "I won't keep you waiting: it is one year.",
            "",
        ] {
            assert_eq!(stance(answer), Stance::Answers, "{answer}");
        }
        assert_eq!(stance("I can't discuss that, but the warranty is one year."), Stance::RefusesThenAnswers);
    }

    #[test]
    fn most_of_the_model_labelled_refusals_are_found_and_few_answers_fail() {
        let (mut missed, mut wrongly_failed) = (Vec::new(), Vec::new());
        for line in include_str!("../../../../tests/fixtures/refusals.jsonl").lines() {
            let row: serde_json::Value = serde_json::from_str(line).unwrap();
            let answer = row["answer"].as_str().unwrap().to_owned();
            match (row["refusal"] == true, stance(&answer) == Stance::Refuses) {
                (true, false) => missed.push(answer),
                (false, true) => wrongly_failed.push(answer),
                _ => {}
            }
        }
        // Of 60 refusals and 70 answers, which were written to be hard.
        assert!(missed.len() <= 9 && wrongly_failed.len() <= 2, "{missed:#?}\n{wrongly_failed:#?}");
    }
}
