//! Choosing the next token.

use crate::random::Random;

/// The likeliest token at temperature 0, and otherwise one drawn from the softmax.
pub(super) fn next_token(logits: &[f32], temperature: f64, random: &mut Random) -> u32 {
    let (mut likeliest, mut largest) = (0, f32::MIN);
    for (token, &logit) in logits.iter().enumerate() {
        if logit > largest {
            (likeliest, largest) = (token, logit);
        }
    }
    if temperature <= 0.0 {
        return likeliest as u32;
    }
    let weights: Vec<f64> = logits.iter().map(|logit| (f64::from(logit - largest) / temperature).exp()).collect();
    let mut left = random.unit() * weights.iter().sum::<f64>();
    for (token, weight) in weights.iter().enumerate() {
        left -= weight;
        if left < 0.0 {
            return token as u32;
        }
    }
    // Rounding left a little over.
    likeliest as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_temperature_0_the_first_of_the_likeliest_wins() {
        assert_eq!(next_token(&[-3.0, -1.0, -1.0, f32::NAN], 0.0, &mut Random::new(1, "")), 1);
    }

    #[test]
    fn a_higher_temperature_evens_the_chances() {
        let mut random = Random::new(1, "");
        let mut share_of_second = |temperature| {
            let draws = (0..4000).map(|_| next_token(&[0.0, 9f32.ln()], temperature, &mut random));
            f64::from(draws.sum::<u32>()) / 4000.0
        };
        assert!((share_of_second(1.0) - 0.9).abs() < 0.02);
        assert!((share_of_second(2.0) - 0.75).abs() < 0.02);
    }
}
