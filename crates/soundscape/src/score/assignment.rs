//! Pairing references with predictions at the least cost.

/// The pairs of row and column, as many as the shorter side allows, by the Hungarian method.
pub fn cheapest_pairs(rows: usize, columns: usize, cost: &dyn Fn(usize, usize) -> f64) -> Vec<(usize, usize)> {
    if rows > columns {
        let turned = cheapest_pairs(columns, rows, &|row, column| cost(column, row));
        return turned.into_iter().map(|(column, row)| (row, column)).collect();
    }
    // Each row in turn is led to a free column along the shortest path in the costs less these prices. The column
    // after the last holds the new row meanwhile.
    let (mut row_prices, mut column_prices) = (vec![0.0; rows], vec![0.0; columns + 1]);
    let mut holders: Vec<Option<usize>> = vec![None; columns + 1];
    for new in 0..rows {
        let (mut slack, mut reached_from) = (vec![f64::INFINITY; columns], vec![columns; columns]);
        let (mut is_reached, mut at) = (vec![false; columns + 1], columns);
        holders[columns] = Some(new);
        while let Some(row) = holders[at] {
            is_reached[at] = true;
            let open: Vec<usize> = (0..columns).filter(|&column| !is_reached[column]).collect();
            for &column in &open {
                let reduced = cost(row, column) - row_prices[row] - column_prices[column];
                if reduced < slack[column] {
                    (slack[column], reached_from[column]) = (reduced, at);
                }
            }
            at = open.iter().copied().min_by(|&a, &b| slack[a].total_cmp(&slack[b])).expect("a column is free");
            let step = slack[at];
            for (column, row) in holders
                .iter()
                .enumerate()
                .filter_map(|(column, row)| Some((column, row.filter(|_| is_reached[column])?)))
            {
                row_prices[row] += step;
                column_prices[column] -= step;
            }
            open.iter().for_each(|&column| slack[column] -= step);
        }
        while at != columns {
            holders[at] = holders[reached_from[at]];
            at = reached_from[at];
        }
    }
    (0..columns).filter_map(|column| Some((holders[column]?, column))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn least_by_trying_all(costs: &[Vec<f64>], free: &[usize]) -> f64 {
        let Some((row, rest)) = costs.split_first() else { return 0.0 };
        let with = |&column: &usize| {
            row[column]
                + least_by_trying_all(rest, &free.iter().copied().filter(|&other| other != column).collect::<Vec<_>>())
        };
        free.iter().map(with).fold(f64::MAX, f64::min)
    }

    #[test]
    fn finds_the_least_cost_either_way_round() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (rows, columns) in [(1, 1), (2, 2), (2, 5), (4, 4), (5, 6)].repeat(20) {
            let costs: Vec<Vec<f64>> =
                (0..rows).map(|_| (0..columns).map(|_| f64::from(rng.u8(..20))).collect()).collect();
            let least = least_by_trying_all(&costs, &(0..columns).collect::<Vec<_>>());
            let pairs = cheapest_pairs(rows, columns, &|row, column| costs[row][column]);
            assert_eq!(
                (pairs.len(), pairs.iter().map(|&(row, column)| costs[row][column]).sum::<f64>()),
                (rows, least)
            );
            let turned = cheapest_pairs(columns, rows, &|column, row| costs[row][column]);
            assert_eq!(turned.iter().map(|&(column, row)| costs[row][column]).sum::<f64>(), least);
        }
    }
}
