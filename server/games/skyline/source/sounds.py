"""Tunes and noises, as WAV files."""
import os
import wave

import numpy
from shapes import ART

RATE = 16000


def tone(seconds, first_hertz, last_hertz=None, buzz=0.25):
    share = numpy.linspace(0, 1, int(seconds * RATE))
    phase = 2 * numpy.pi * numpy.cumsum(first_hertz * ((last_hertz or first_hertz) / first_hertz) ** share) / RATE
    return (numpy.sin(phase) + buzz * numpy.sin(3 * phase)) * numpy.minimum(share * 50, 1) * (1 - share) ** 2


def rush(seconds, smoothing, swell=0.02):
    share = numpy.linspace(0, 1, int(seconds * RATE))
    noise = numpy.convolve(numpy.random.default_rng(1).normal(size=share.size), numpy.hanning(smoothing + 2), "same")
    return noise / abs(noise).max() * numpy.minimum(share / swell, 1) * (1 - share) ** 2


def tune(*semitones):
    notes = [tone(0.45 if i + 1 == len(semitones) else 0.12, 440 * 2 ** (step / 12)) for i, step in enumerate(semitones)]
    return numpy.concatenate(notes)


def make():
    sounds = {
        "rifle": rush(0.14, 2) + 0.6 * tone(0.14, 900, 120),
        "launcher": rush(0.5, 14) + 0.5 * tone(0.5, 140, 50),
        "whoosh": rush(0.3, 8, swell=0.3),
        "taken": tune(7, 0, 7, 0),
        "returned": tune(0, 5),
        "captured": tune(3, 7, 10, 15),
    }
    for name, samples in sounds.items():
        with wave.open(os.path.join(ART, f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples / abs(samples).max() * 20000).astype("<i2").tobytes())
