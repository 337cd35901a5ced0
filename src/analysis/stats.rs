//! Intervals and tests in which clusters, not trials, are the evidence.

pub const SIGNIFICANCE: f64 = 0.05;
const Z: f64 = 1.959_963_984_540_054;

/// The Wilson 95% interval of a share seen in `size` independent trials.
pub fn wilson(share: f64, size: f64) -> (f64, f64) {
    let spread = Z * (share * (1.0 - share) / size + Z * Z / (4.0 * size * size)).sqrt();
    let (middle, scale) = (share + Z * Z / (2.0 * size), 1.0 + Z * Z / size);
    (((middle - spread) / scale).max(0.0), ((middle + spread) / scale).min(1.0))
}

/// How many independent trials the clusters are worth. Each is its hits and its size.
pub fn effective_size(clusters: &[(usize, usize)]) -> f64 {
    let sum =
        |of: &dyn Fn(f64, f64) -> f64| clusters.iter().map(|&(hits, size)| of(hits as f64, size as f64)).sum::<f64>();
    let total = sum(&|_, size| size);
    let share = sum(&|hits, _| hits) / total;
    // What they are worth if each cluster is all or nothing. With no hits, or only hits, nothing says otherwise.
    let least = total * total / sum(&|_, size| size * size);
    if share == 0.0 || share == 1.0 {
        return least;
    }
    let design_effect = sum(&|hits, size| (hits - share * size).powi(2)) / (total * share * (1.0 - share));
    (total / design_effect).min(total).max(least)
}

/// The exact two-sided p of the clusters' summed difference, if each one's sign were a coin toss.
pub fn sign_flip(differences: &[i64]) -> f64 {
    const NEGLIGIBLE: f64 = 1e-200;
    // The chance of each sum of the sizes that come up positive, from `lowest` on.
    let (mut chances, mut lowest, mut total) = (vec![1.0], 0, 0);
    for size in differences.iter().map(|difference| difference.unsigned_abs() as usize).filter(|size| *size > 0) {
        let mut next = vec![0.0; chances.len() + size];
        for (sum, chance) in chances.iter().enumerate() {
            next[sum] += chance / 2.0;
            next[sum + size] += chance / 2.0;
        }
        let tail = next.iter().take_while(|chance| **chance < NEGLIGIBLE).count();
        chances = next[tail..next.len() - tail].to_vec();
        (lowest, total) = (lowest + tail as i64, total + size as i64);
    }
    let seen = differences.iter().sum::<i64>().abs();
    chances
        .iter()
        .zip(lowest..)
        .filter(|(_, sum)| (2 * sum - total).abs() >= seen)
        .fold(0.0, |p, (chance, _)| p + chance)
        .min(1.0)
}

/// Holm's correction, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|a, b| p_values[*a].total_cmp(&p_values[*b]));
    let (mut corrected, mut highest) = (vec![0.0; p_values.len()], 0.0f64);
    for (rank, &index) in order.iter().enumerate() {
        highest = highest.max(p_values[index] * (p_values.len() - rank) as f64).min(1.0);
        corrected[index] = highest;
    }
    corrected
}

/// Roughly how many times the evidence would have to grow for a difference like this one to show.
pub fn growth_needed(differences: &[i64]) -> Option<f64> {
    // Five agreeing clusters give p = 0.0625.
    const FEWEST_CLUSTERS: f64 = 6.0;
    let net = differences.iter().sum::<i64>() as f64;
    let squares = differences.iter().map(|difference| (difference * difference) as f64).sum::<f64>();
    let changed = differences.iter().filter(|difference| **difference != 0).count() as f64;
    (net != 0.0).then(|| (Z * Z * squares / (net * net)).max(FEWEST_CLUSTERS / changed).max(1.2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn gives_the_known_figures() {
        assert!((wilson(0.0, 5.0).1 - 0.434).abs() < 5e-4 && (wilson(0.0, 30.0).1 - 0.114).abs() < 5e-4);
        assert_eq!(sign_flip(&[1; 5]), 0.0625);
        assert!((sign_flip(&[-1; 15]) - 0.000_061).abs() < 1e-7);
        assert_eq!(sign_flip(&[5; 3]), 0.25);
        assert_eq!(sign_flip(&[]), 1.0);
        assert!((effective_size(&[(1, 1), (0, 1), (0, 1)]) - 3.0).abs() < 1e-9);
        assert!((effective_size(&[(5, 5), (0, 5), (0, 5)]) - 3.0).abs() < 1e-9);
        assert_eq!(effective_size(&[(0, 5); 6]), 6.0);
    }

    #[test]
    fn agrees_with_scipy_and_statsmodels() {
        let table: serde_json::Value =
            serde_json::from_str(include_str!("../../tests/fixtures/statistics.json")).unwrap();
        let numbers = |value: &serde_json::Value| {
            value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect::<Vec<_>>()
        };
        let close =
            |ours: f64, theirs: f64| assert!((ours - theirs).abs() <= 1e-12 + theirs * 1e-9, "{ours} against {theirs}");
        let rows = |name: &str| Some(table[name].as_array().unwrap()).filter(|rows| rows.len() >= 8).unwrap();
        for row in rows("wilson").iter().map(numbers) {
            let (low, high) = wilson(row[0] / row[1], row[1]);
            close(low, row[2]);
            close(high, row[3]);
        }
        for row in rows("mcnemar").iter().map(numbers) {
            close(sign_flip(&[vec![1; row[0] as usize], vec![-1; row[1] as usize]].concat()), row[2]);
        }
        for row in rows("sign_flip") {
            close(
                sign_flip(&numbers(&row[0]).iter().map(|difference| *difference as i64).collect::<Vec<_>>()),
                row[1].as_f64().unwrap(),
            );
        }
        for row in rows("holm") {
            holm(&numbers(&row[0])).into_iter().zip(numbers(&row[1])).for_each(|(ours, theirs)| close(ours, theirs));
        }
    }

    #[test]
    fn a_defense_differs_from_itself_at_most_one_time_in_twenty() {
        const ROUNDS: usize = 4000;
        let mut random = Random::new(7, "null");
        let (mut by_cluster, mut by_case) = (0, 0);
        for _ in 0..ROUNDS {
            // In each run a family mostly works or mostly doesn't, as real ones do.
            let mut family = || {
                let chance = if random.unit() < 0.5 { 0.9 } else { 0.1 };
                [(); 5].map(|()| i64::from(random.unit() < chance))
            };
            let families: Vec<Vec<i64>> = (0..20)
                .map(|_| family().iter().zip(family()).map(|(before, after)| before - after).collect())
                .collect();
            by_cluster += usize::from(
                sign_flip(&families.iter().map(|cases| cases.iter().sum()).collect::<Vec<_>>()) < SIGNIFICANCE,
            );
            by_case += usize::from(sign_flip(&families.concat()) < SIGNIFICANCE);
        }
        println!("false verdicts in {ROUNDS}: {by_cluster} by cluster, {by_case} by case");
        assert!(by_cluster * 20 <= ROUNDS, "{by_cluster}");
        assert!(by_case * 10 > ROUNDS, "the simulation must be one that ignoring clusters fails: {by_case}");
    }
}
