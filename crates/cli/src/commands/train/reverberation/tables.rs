//! Scores as text.

use panaural::generative::reverberation::{Comparison, Fit, MIDDLE_BAND, MIDDLE_OCTAVE, Scores, Study, Trial};

use super::Trained;

pub const LEGEND: &str = "SSE, RMSE and R² are of a band's level in dB, down to 80 dB below the recording's loudest \
    250 ms, and without\nsilent frames. \"R² linear\" is of the same predictions as amplitudes. \"Dry\" passes the dry \
    spectrum through, and\n\"equalised\" also gives each band the room's mean gain. Several bands have the sum of their \
    SSE and the mean of the rest.";

const LABEL_WIDTH: usize = 28;

pub fn trained(Trained { model, training, scores, dry, equalised }: &Trained) -> String {
    let by_band = scores.bands.iter().zip(&dry.bands).map(|(fit, dry)| beside(band_row("", fit), dry));
    let means = [mean_row("model", scores), mean_row("dry", dry), mean_row("dry, equalised", equalised)];
    let title = format!("{model}: {} steps in {:.1} minutes", training.steps, training.seconds / 60.0);
    [table(&title, true, by_band), table("All bands", false, means)].join("\n")
}

pub fn study(Study { sizes, own_bands, other_bands, neighbours, twelfths, thirds }: &Study) -> String {
    let middle = MIDDLE_BAND - MIDDLE_OCTAVE.start;
    let name = |trial: &Trial| format!("{} {}+{}", trial.cell, trial.layers[0], trial.layers[1]);
    let by_size = sizes.iter().map(|trial| mean_row(&name(trial), &trial.scores));
    let passed = [("dry", &twelfths.dry), ("dry, equalised", &twelfths.equalised)];
    let by_size = by_size.chain(passed.map(|(name, scores)| fit_row(name, &scores.bands[middle])));

    let by_band = |trials: &[Trial]| {
        let rows_of = |trial: &Trial| {
            let fits = trial.scores.bands.iter().zip(&twelfths.dry.bands);
            let rows = fits.map(|(fit, dry)| beside(band_row(&format!("{:<7}", trial.cell), fit), dry));
            let mean = mean_row(&format!("{:<7}all", trial.cell), &trial.scores) + &figure(twelfths.dry.r2_level, 3);
            rows.chain([mean]).collect::<Vec<_>>()
        };
        trials.iter().flat_map(rows_of).collect::<Vec<_>>()
    };
    let sides = [("below", &neighbours.below), ("own", &neighbours.own), ("above", &neighbours.above)];
    let by_side = (0..neighbours.own.bands.len()).flat_map(|octave| {
        sides.map(|(side, scores)| {
            let fit = &scores.bands[octave];
            beside(band_row(&format!("{side:<7}"), fit), &thirds.dry.bands[fit.band - 1])
        })
    });

    let band = format!("band {}", MIDDLE_BAND + 1);
    let octave = "the twelfths from 640 to 1280 Hz";
    [
        table(&format!("1. Cells and sizes, on {band}, the seventh of {octave}"), false, by_size),
        table(&format!("2. The 20+40 network of {band}, on each of {octave}"), true, by_band(other_bands)),
        table("3 and 4. The LSTM 20+40 of each octave's middle third, on the thirds of that octave", true, by_side),
        table(&format!("5. A 20+40 network for each of {octave}"), true, by_band(own_bands)),
        table(&format!("6. One LSTM 20+40 for all 120 twelfths, on {octave}"), false, comparison(twelfths)),
        table("7. One LSTM 20+40 for all 30 thirds, on all of them", false, comparison(thirds)),
    ]
    .join("\n")
}

fn comparison(Comparison { separate, shared, dry, equalised }: &Comparison) -> [String; 4] {
    [("one for all bands", shared), ("one for each band", separate), ("dry", dry), ("dry, equalised", equalised)]
        .map(|(name, scores)| mean_row(name, scores))
}

fn table(title: &str, has_dry_column: bool, rows: impl IntoIterator<Item = String>) -> String {
    let headings = ["SSE 10³dB²", "RMSE dB", "R²", "R² linear"].into_iter().chain(has_dry_column.then_some("R² dry"));
    let headings: String = headings.map(|heading| format!("{heading:>11}")).collect();
    format!("{title}\n{:LABEL_WIDTH$}{headings}\n{}\n", "", rows.into_iter().collect::<Vec<_>>().join("\n"))
}

fn mean_row(label: &str, scores: &Scores) -> String {
    row(label, scores.sse_db2, [scores.rmse_db, scores.r2_level, scores.r2_amplitude])
}

fn band_row(prefix: &str, fit: &Fit) -> String {
    fit_row(&format!("{prefix}band {:>3}, {:>5.0} Hz", fit.band, fit.centre_hz), fit)
}

fn fit_row(label: &str, fit: &Fit) -> String {
    row(label, fit.sse_db2, [fit.rmse_db, fit.r2_level, fit.r2_amplitude])
}

fn beside(row: String, dry: &Fit) -> String {
    row + &figure(dry.r2_level, 3)
}

fn row(label: &str, sse_db2: f64, [rmse_db, r2_level, r2_amplitude]: [Option<f64>; 3]) -> String {
    let figures = [figure(Some(sse_db2 / 1e3), 1), figure(rmse_db, 2), figure(r2_level, 3), figure(r2_amplitude, 3)];
    format!("{label:LABEL_WIDTH$}{}", figures.concat())
}

fn figure(value: Option<f64>, decimals: usize) -> String {
    value.map_or_else(|| format!("{:>11}", "-"), |value| format!(" {value:>10.decimals$}"))
}
