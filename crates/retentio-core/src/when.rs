//! Dates and time phrases in English text.
