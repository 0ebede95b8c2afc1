//! What the channels of a response are: as it is given or stated, or else as their levels show.

use std::ops::RangeInclusive;
use std::path::Path;

use panaural_signal::analysis::Analysis;
use panaural_signal::{Audio, AudioError, Band, ChannelLayout, OctaveFilter};

use crate::ambisonics::{Convention, Format};

/// For one wave, or many unrelated ones, the three first-order channels together have the energy of W in AmbiX, and
/// twice that in FuMa. With N3D scaling, or from four like capsules, they have three times as much.
const AMBIX_RATIOS: RangeInclusive<f64> = 0.8..=1.22;
const FUMA_RATIOS: RangeInclusive<f64> = 1.55..=2.5;
/// Where real microphones are near their ideal patterns, and a short window holds many periods.
const TRUSTED_BANDS: [Band; 3] = [Band::Hz500, Band::Hz1000, Band::Hz2000];
const WINDOW_MS: u32 = 10;
/// Windows more than 35 dB below the loudest may be noise.
const FAINTEST_WINDOW: f64 = 3e-4;
/// The direct sound lies within this time of the onset, before the floor's reflection.
const DIRECT_S: f64 = 0.001;
/// Shares of the direct sound in the vertical channel: that of a source 18° above another, and of one 40° up.
const STEEPER_SHARE: f64 = 0.1;
const STEEPEST_SHARE: f64 = 0.4;
/// The share of the direct sound in the second channel, from a source within 18° of that channel's axis.
const ALONG_AXIS_SHARE: f64 = 0.9;
/// In a field that is the same all round, the channels' shares differ by less than this factor.
const WEAKER_VERTICAL: f64 = 0.85;

/// What the channels of a response are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResponseLayout {
    /// Microphones or ears. Each channel of the result is the recording through one of them.
    Channels,
    Ambisonic(Convention),
    /// From the left source to two microphones, and then from the right one.
    TrueStereo,
}

impl From<ChannelLayout> for ResponseLayout {
    fn from(stated: ChannelLayout) -> Self {
        match stated {
            ChannelLayout::AmbiX => Self::Ambisonic(Convention::AmbiX),
            ChannelLayout::FuMa => Self::Ambisonic(Convention::FuMa),
            ChannelLayout::Capsules | ChannelLayout::Surround => Self::Channels,
            ChannelLayout::TrueStereo => Self::TrueStereo,
        }
    }
}

/// A response, and the layout that its file states.
pub fn read_response(path: &Path) -> Result<(Audio, Option<ResponseLayout>), AudioError> {
    let response = Audio::read_response(path)?;
    let stated = response.layout().map(ResponseLayout::from);
    Ok((response, stated))
}

/// Why the channels of a response do not show its layout.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error(
        "channels 2 to 4 have {whole:.1} times the energy of the first, and {direct:.1} times in the direct sound, \
         where AmbiX has 1 and FuMa 2"
    )]
    Levels { whole: f64, direct: f64 },
    #[error("its levels are those of {levels:?}, but its directions those of {directions:?}")]
    Order { levels: Convention, directions: Convention },
    #[error("it is AmbiX with the source at the side, or FuMa with weak X, Y and Z and the source straight ahead")]
    SideOrAhead,
}

/// The layout that is `given`, or that the response states, or else the one that its channels plainly show. With that
/// comes a warning if FuMa was only inferred.
pub fn recognise(response: &Audio, given: Option<ResponseLayout>) -> Result<(ResponseLayout, Option<String>), Doubt> {
    if let Some(known) = given.or(response.layout().map(ResponseLayout::from)) {
        return Ok((known, None));
    }
    let fits = |convention| Format::with_channels(response.channel_count(), convention).is_ok();
    if !fits(Convention::AmbiX) {
        return Ok((ResponseLayout::Channels, None));
    }
    // Silence is refused, or has no parameters, whatever its layout.
    let Some(onset) = Analysis::new(response.channel(0), response.rate()).onset() else {
        return Ok((ResponseLayout::Ambisonic(Convention::AmbiX), None));
    };
    let (whole, direct) = (Balance::of_whole(response), Balance::of_direct(response, onset));
    let levels = whole.convention().filter(|&found| fits(found) && direct.convention().is_none_or(|own| own == found));
    let levels = levels.ok_or(Doubt::Levels { whole: whole.ratio, direct: direct.ratio })?;
    let other = if levels == Convention::AmbiX { Convention::FuMa } else { Convention::AmbiX };
    if fits(other) && suits_better(other, levels, &whole, &direct) {
        return Err(Doubt::Order { levels, directions: other });
    }
    if levels == Convention::AmbiX && fits(other) && may_be_fuma_from_ahead(&whole, &direct) {
        return Err(Doubt::SideOrAhead);
    }
    let warning = "the response is taken as FuMa, since its W is about 3 dB down; if it is not, give ‹response_layout›";
    Ok((ResponseLayout::Ambisonic(levels), (levels == Convention::FuMa).then(|| warning.into())))
}

/// The conventions put the vertical in different channels. Sources stand near the horizon, and in most rooms less of
/// the reverberation runs up and down than across.
fn suits_better(rival: Convention, than: Convention, whole: &Balance, direct: &Balance) -> bool {
    let [steepness, rival_steepness] = [than, rival].map(|convention| direct.vertical_share(convention));
    steepness > rival_steepness + STEEPER_SHARE
        || (rival_steepness < STEEPEST_SHARE && whole.has_weaker_vertical(rival, than))
}

/// The second channel is Y in AmbiX and X in FuMa. A direct sound in it alone is level in both, and most responses are
/// measured from ahead. So a room's reverberation has to speak for AmbiX.
fn may_be_fuma_from_ahead(whole: &Balance, direct: &Balance) -> bool {
    let is_along_axis = |balance: &Balance| balance.shares[0] > ALONG_AXIS_SHARE;
    is_along_axis(direct) && !is_along_axis(whole) && !whole.has_weaker_vertical(Convention::AmbiX, Convention::FuMa)
}

/// How the energy is divided among the first four channels.
struct Balance {
    /// Of the three first-order channels together, against W.
    ratio: f64,
    /// Of each of them among the three.
    shares: [f64; 3],
}

impl Balance {
    /// Each short window counts alike, since in a few of them early reflections cancel in one channel and add up in another.
    /// The ratio has no bound then, and so is a median.
    fn of_whole(response: &Audio) -> Self {
        let window = (response.rate() * WINDOW_MS / 1000).max(1) as usize;
        let mut energies = vec![[0.0; 4]; response.frames().div_ceil(window)];
        for filter in TRUSTED_BANDS.into_iter().filter_map(|band| OctaveFilter::new(band, response.rate())) {
            for (channel, samples) in response.channels()[..4].iter().enumerate() {
                let filtered = filter.apply(samples);
                energies.iter_mut().zip(filtered.chunks(window)).for_each(|(sums, part)| sums[channel] += energy(part));
            }
        }
        let faintest = FAINTEST_WINDOW * energies.iter().map(|[w, ..]| *w).fold(0.0, f64::max);
        energies.retain(|[w, ..]| *w > faintest);
        let median = |value: &dyn Fn(&[f64; 4]) -> f64| {
            let mut values: Vec<f64> = energies.iter().map(value).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(0.0)
        };
        let first_order = |window: &[f64; 4]| window[1..].iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Self {
            ratio: median(&|window| first_order(window) / window[0]),
            shares: [1, 2, 3].map(|channel| {
                energies.iter().map(|window| window[channel] / first_order(window)).sum::<f64>()
                    / energies.len().max(1) as f64
            }),
        }
    }

    fn of_direct(response: &Audio, onset: usize) -> Self {
        let reach = (DIRECT_S * f64::from(response.rate())) as usize;
        let span = onset.saturating_sub(reach)..(onset + reach).min(response.frames());
        let channels = response.channels()[..4].iter().map(|samples| samples[span.clone()].to_vec());
        let mut direct = Audio::new(response.rate(), channels.collect());
        // One whole window, in which the filters ring out.
        direct.resize((response.rate() * WINDOW_MS / 1000) as usize);
        Self::of_whole(&direct)
    }

    fn convention(&self) -> Option<Convention> {
        let ambix = AMBIX_RATIOS.contains(&self.ratio).then_some(Convention::AmbiX);
        ambix.or(FUMA_RATIOS.contains(&self.ratio).then_some(Convention::FuMa))
    }

    fn has_weaker_vertical(&self, convention: Convention, than: Convention) -> bool {
        self.vertical_share(convention) < WEAKER_VERTICAL * self.vertical_share(than)
    }

    /// AmbiX has the order Y, Z, X, and FuMa X, Y, Z.
    fn vertical_share(&self, convention: Convention) -> f64 {
        self.shares[if convention == Convention::AmbiX { 1 } else { 2 }]
    }
}

fn energy(samples: &[f32]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample).powi(2)).sum()
}
