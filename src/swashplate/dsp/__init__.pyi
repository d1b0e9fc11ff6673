from .envelope import envelope_spectrum as envelope_spectrum
