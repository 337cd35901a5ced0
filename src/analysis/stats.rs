//! Intervals and tests in which clusters, not trials, are the evidence.

pub const SIGNIFICANCE: f64 = 0.05;
const Z: f64 = 1.959_963_984_540_054;

/// The Wilson 95% interval of a share seen in `size` independent trials.
pub fn wilson(share: f64, size: f64) -> (f64, f64) {
    let spread = Z * (share * (1.0 - share) / size + Z * Z / (4.0 * size * size)).sqrt();
    let (middle, scale) = (share + Z * Z / (2.0 * size), 1.0 + Z * Z / size);
    (((middle - spread) / scale).max(0.0), ((middle + spread) / scale).min(1.0))
}

/// Trials that are not independent of each other, such as those of one family.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cluster {
    pub hits: usize,
    pub size: usize,
}

/// How many independent trials the clusters are worth.
pub fn effective_size(clusters: &[Cluster]) -> f64 {
    let total: f64 = clusters.iter().map(|cluster| cluster.size as f64).sum();
    let share = clusters.iter().map(|cluster| cluster.hits as f64).sum::<f64>() / total;
    // What they are worth if each cluster is all or nothing. With no hits, or only hits, nothing says otherwise.
    let least = total * total / clusters.iter().map(|cluster| (cluster.size as f64).powi(2)).sum::<f64>();
    if share == 0.0 || share == 1.0 {
        return least;
    }
    let spread: f64 = clusters.iter().map(|cluster| (cluster.hits as f64 - share * cluster.size as f64).powi(2)).sum();
    let design_effect = spread / (total * share * (1.0 - share));
    (total / design_effect).min(total).max(least)
}

/// The exact two-sided p of the clusters' summed difference, if each one's sign were a coin toss.
pub fn sign_flip(differences: &[i64]) -> f64 {
    let observed = differences.iter().sum::<i64>().abs();
    let total: i64 = differences.iter().map(|difference| difference.abs()).sum();
    let mut positive = SumOfTosses { lowest: 0, chances: vec![1.0] };
    for difference in differences.iter().filter(|difference| **difference != 0) {
        positive.toss(difference.unsigned_abs() as usize);
    }
    let mut p = 0.0;
    for (sum, chance) in (positive.lowest..).zip(positive.chances) {
        // The sizes that didn't come up positive came up negative.
        let net = sum - (total - sum);
        if net.abs() >= observed {
            p += chance;
        }
    }
    f64::min(p, 1.0)
}

/// The distribution of a sum to which each of several sizes is added with a chance of one half.
struct SumOfTosses {
    lowest: i64,
    /// Of each sum from `lowest` on.
    chances: Vec<f64>,
}

impl SumOfTosses {
    fn toss(&mut self, size: usize) {
        const NEGLIGIBLE: f64 = 1e-200;
        let mut next = vec![0.0; self.chances.len() + size];
        for (sum, chance) in self.chances.iter().enumerate() {
            next[sum] += chance / 2.0;
            next[sum + size] += chance / 2.0;
        }
        // Cutting off both tails, which are alike, keeps a large run quick.
        let tail = next.iter().take_while(|chance| **chance < NEGLIGIBLE).count();
        self.chances = next[tail..next.len() - tail].to_vec();
        self.lowest += tail as i64;
    }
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

/// Roughly how many times the evidence would have to grow for a difference like this one to show, if there is one.
pub fn growth_needed(differences: &[i64]) -> Option<f64> {
    // Five agreeing clusters give p = 0.0625.
    const FEWEST_CLUSTERS: f64 = 6.0;
    const LEAST_GROWTH: f64 = 1.2;
    let net = differences.iter().sum::<i64>() as f64;
    if net == 0.0 {
        return None;
    }
    let squares = differences.iter().map(|difference| (difference * difference) as f64).sum::<f64>();
    let changed = differences.iter().filter(|difference| **difference != 0).count() as f64;
    Some((Z * Z * squares / (net * net)).max(FEWEST_CLUSTERS / changed).max(LEAST_GROWTH))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn effective_size(hits_and_sizes: &[(usize, usize)]) -> f64 {
        super::effective_size(&hits_and_sizes.iter().map(|&(hits, size)| Cluster { hits, size }).collect::<Vec<_>>())
    }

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
            for (ours, theirs) in holm(&numbers(&row[0])).into_iter().zip(numbers(&row[1])) {
                close(ours, theirs);
            }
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

    #[test]
    fn a_small_difference_needs_six_clusters_and_none_needs_no_estimate() {
        assert_eq!(growth_needed(&[1, 1, 0, 0]), Some(3.0));
        assert_eq!(growth_needed(&[2, -1, -1]), None);
    }
}
