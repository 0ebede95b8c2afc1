"""Reads the first channel of each response with pyrato: decay times and C80 by octave, and the STI."""

import json
import sys
import warnings

import numpy as np
import pyfar as pf
import pyrato
import soundfile

BANDS_HZ = [125, 250, 500, 1000, 2000, 4000]
# The STI's modulation frequencies need this much.
SHORTEST_FOR_STI_S = 1.7


def parameters(path: str) -> dict[str, list[float] | float]:
    samples, rate = soundfile.read(path, always_2d=True)
    response = pf.Signal(samples[:, 0], rate)
    onset = int(np.argmax(np.abs(response.time[0]) > 0.1 * np.abs(response.time).max()))
    bands = pf.dsp.filter.fractional_octave_bands(response, 1, frequency_range=(125, 4000), order=3)
    curves = [
        pyrato.edc.energy_decay_curve_lundeby(
            pf.Signal(bands.time[band].ravel()[onset:], rate), smoothing_parameter=hz, time_shift=False
        )
        for band, hz in enumerate(BANDS_HZ)
    ]
    found: dict[str, list[float] | float] = {
        name: [float(np.squeeze(pyrato.parameters.reverberation_time_linear_regression(each, name))) for each in curves]
        for name in ("T30", "T20", "EDT")
    }
    found["C80"] = [float(np.squeeze(pyrato.parameters.clarity(curve, 80))) for curve in curves]
    padded = pf.dsp.pad_zeros(response, max(0, int(SHORTEST_FOR_STI_S * rate) - response.n_samples))
    found["STI"] = float(np.squeeze(pyrato.parameters.speech_transmission_index_indirect(padded)))
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps([parameters(path) for path in json.loads(sys.argv[1])]))
