//! When each event starts.
//!
//! A scene has as many lanes as events may overlap, and each labelled event takes whole label frames of one lane. So
//! no frame has more rows than there are lanes, and a packing that is possible is found even when it is tight.

use std::cmp::Reverse;
use std::ops::Range;

use fastrand::Rng;

use super::cast::Part;
use super::seconds;
use crate::Result;
use crate::dsp::samples;
use crate::error::impossible;
use crate::labels::FRAME_S;

const START_TRIES: usize = 200;
const PACKING_TRIES: usize = 10;

pub struct Timing {
    pub duration_s: f64,
    pub max_overlap: usize,
    pub min_gap_s: f64,
    pub rate: u32,
}

impl Timing {
    fn length(&self) -> usize {
        samples(self.duration_s, self.rate)
    }

    /// The first sample of a frame.
    fn edge(&self, frame: usize) -> usize {
        samples(frame as f64 * FRAME_S, self.rate)
    }

    /// How many frames it takes to hold so many samples.
    fn frames_for(&self, length: usize) -> usize {
        (length as f64 / (FRAME_S * f64::from(self.rate)) - 1e-6).ceil() as usize
    }

    fn gap(&self) -> usize {
        self.frames_for(samples(self.min_gap_s, self.rate))
    }

    /// The frames of a lane that an event takes, with the gap after it.
    fn taken(&self, start: usize, length: usize) -> Range<usize> {
        self.frames_for(start + 1) - 1..self.frames_for(start + length) + self.gap()
    }
}

/// Gives each part its start and sorts them by it. It drops spare parts that find no time, and returns how many.
pub fn arrange(parts: &mut Vec<Part>, timing: &Timing, activity_db: f64, rng: &mut Rng) -> Result<usize> {
    let (drawn, no_fit) = (parts.len(), refusal(parts, timing));
    let mut busy = vec![0; timing.frames_for(timing.length()) + timing.gap()];
    let (mut placed, mut free) = (Vec::new(), Vec::new());
    let (mut needed, spare): (Vec<_>, Vec<_>) = std::mem::take(parts).into_iter().partition(|part| !part.is_spare);
    // What has no choice of start goes first.
    needed.sort_by_key(|part| !part.plan.start_s.as_ref().is_some_and(|start_s| start_s.is_fixed()));
    for mut part in needed.into_iter().chain(spare) {
        if part.plan.start_s.is_none() && part.plan.is_labelled {
            free.push(part);
        } else if start_as_asked(&mut part, &mut busy, timing, activity_db, rng) {
            placed.push(part);
        } else if !part.is_spare {
            return Err(impossible(format!("{no_fit}, or change `start_s`")));
        }
    }

    let length = |part: &Part| samples(part.event.length_s, timing.rate);
    let labelled = placed.iter().filter(|part| part.plan.is_labelled);
    let taken = labelled.map(|part| timing.taken(samples(part.event.start_s, timing.rate), length(part))).collect();
    let openings = openings(taken, timing.max_overlap, busy.len());
    let frames = loop {
        let sizes: Vec<usize> = free.iter().map(|part| timing.frames_for(length(part)) + timing.gap()).collect();
        if let Some(frames) = pack(&sizes, &openings, rng) {
            break frames;
        }
        free.pop_if(|part| part.is_spare).ok_or_else(|| impossible(&no_fit))?;
    };
    for (part, frame) in free.iter_mut().zip(frames) {
        // Within its frames it starts anywhere, or onsets would give the frames away.
        let (length, first) = (length(part), timing.edge(frame));
        let end = timing.edge(frame + timing.frames_for(length)).min(timing.length());
        part.event.start_s = seconds(first + rng.usize(..=end.saturating_sub(first + length)), timing.rate);
        part.event.length_s = seconds(length.min(end - first), timing.rate);
    }
    parts.extend(placed.into_iter().chain(free));
    parts.sort_by(|a, b| a.event.start_s.total_cmp(&b.event.start_s));
    Ok(drawn - parts.len())
}

fn refusal(parts: &[Part], timing: &Timing) -> String {
    let lengths =
        || parts.iter().filter(|part| part.plan.is_labelled && !part.is_spare).map(|part| part.event.length_s);
    let gaps = if timing.min_gap_s > 0.0 { format!(" and gaps of {} s", timing.min_gap_s) } else { String::new() };
    format!(
        "{} events of {:.1} s in all cannot fit in {} s with at most {} at a time{gaps}; lower `count` or \
         `length_s`, or raise `duration_s` or `max_overlap`",
        lengths().count(),
        lengths().sum::<f64>() + 0.0,
        timing.duration_s,
        timing.max_overlap
    )
}

/// Draws starts until one leaves the overlap within bounds. Only if none lets the event end in time is it cut short.
fn start_as_asked(part: &mut Part, busy: &mut [usize], timing: &Timing, activity_db: f64, rng: &mut Rng) -> bool {
    let whole = samples(part.event.length_s, timing.rate);
    for attempt in 0..START_TRIES {
        let start = match &part.plan.start_s {
            Some(start_s) => samples(start_s.draw(rng), timing.rate),
            None => rng.usize(..=timing.length().saturating_sub(whole)),
        };
        let length = whole.min(timing.length().saturating_sub(start));
        if length < whole && (attempt < START_TRIES / 2 || !part.survives_cut(length, timing.rate, activity_db)) {
            continue;
        }
        let taken = if part.plan.is_labelled { &mut busy[timing.taken(start, length)] } else { &mut [] };
        if taken.iter().all(|&count| count < timing.max_overlap) {
            taken.iter_mut().for_each(|count| *count += 1);
            (part.event.start_s, part.event.length_s) = (seconds(start, timing.rate), seconds(length, timing.rate));
            return true;
        }
    }
    false
}

/// The stretches that are left in the lanes once those `taken` are in. Each goes where it leaves the least waste.
fn openings(mut taken: Vec<Range<usize>>, lanes: usize, end: usize) -> Vec<Range<usize>> {
    taken.sort_by_key(|span| span.start);
    let (mut reached, mut openings) = (vec![0; lanes], Vec::new());
    for span in taken {
        let lane = reached.iter_mut().filter(|reached| **reached <= span.start).max().expect("the overlap was checked");
        openings.push(std::mem::replace(lane, span.end)..span.start);
    }
    openings.into_iter().chain(reached.into_iter().map(|reached| reached..end)).collect()
}

/// A first frame for each size, such that none overlap within an opening.
fn pack(sizes: &[usize], openings: &[Range<usize>], rng: &mut Rng) -> Option<Vec<usize>> {
    if sizes.iter().sum::<usize>() > openings.iter().map(Range::len).sum() {
        return None;
    }
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&item| Reverse(sizes[item]));
    let attempt = |attempt: usize| {
        let mut bins: Vec<(usize, Vec<usize>)> = openings.iter().map(|opening| (opening.len(), Vec::new())).collect();
        for &item in &order {
            let mut fitting: Vec<_> = bins.iter_mut().filter(|(left, _)| *left >= sizes[item]).collect();
            fitting.sort_by_key(|(left, _)| *left);
            // By chance in proportion to the time left and, if that keeps failing, the tightest fit.
            let places: usize = fitting.iter().map(|(left, _)| left + 1 - sizes[item]).sum();
            let mut place = if attempt < PACKING_TRIES { rng.usize(..places.max(1)) } else { 0 };
            let (left, items) = fitting
                .into_iter()
                .find(|(left, _)| place.checked_sub(left + 1 - sizes[item]).map(|further| place = further).is_none())?;
            *left -= sizes[item];
            items.push(item);
        }
        Some(bins)
    };
    let bins = (0..=PACKING_TRIES).find_map(attempt)?;

    let mut frames = vec![0; sizes.len()];
    for ((left, mut items), opening) in bins.into_iter().zip(openings) {
        rng.shuffle(&mut items);
        let mut pauses: Vec<usize> = items.iter().map(|_| rng.usize(..=left)).collect();
        pauses.sort_unstable();
        items.iter().zip(pauses).fold(opening.start, |filled, (&item, pause)| {
            frames[item] = filled + pause;
            filled + sizes[item]
        });
    }
    Some(frames)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tight_packing_is_found_and_a_tighter_one_refused() {
        let lanes = [0..100, 0..100];
        for seed in 0..50 {
            let sizes = [30, 70, 50, 20, 30];
            let frames = pack(&sizes, &lanes, &mut Rng::with_seed(seed)).unwrap();
            let overlap = |frame| {
                frames.iter().zip(sizes).filter(|&(&first, size)| (first..first + size).contains(&frame)).count()
            };
            assert!((0..100).all(|frame| overlap(frame) == 2));
        }
        assert_eq!(pack(&[60, 60, 60], &lanes, &mut Rng::with_seed(0)), None);
    }
}
