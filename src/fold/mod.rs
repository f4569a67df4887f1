//! Normalises and decodes text, keeping the way back to the original offsets.
