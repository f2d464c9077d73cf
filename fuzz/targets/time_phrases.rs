//! Text through the reader of time phrases, on an ordinary day and at both ends of the calendar, and as a written time.

#![no_main]

use retentio_core::{Time, when};

const NOWS: [&str; 3] = ["2024-02-29T23:30:00-08:00", "0001-01-03T00:00:00+14:00", "9998-12-30T00:00:00-12:00"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for now in NOWS {
        let mut read_to = 0;
        for mention in when::find(&text, now.parse().unwrap()) {
            assert!(read_to <= mention.span.start && !text[mention.span.clone()].is_empty(), "{mention:?}");
            assert!(mention.start <= mention.end, "{mention:?}");
            assert_is_read_back(mention.start);
            assert_is_read_back(mention.end);
            read_to = mention.span.end;
        }
    }
    if let Ok(time) = text.parse() {
        assert_is_read_back(time);
    }
});

/// Times are stored as text, so one that cannot be read again would lose its record.
fn assert_is_read_back(time: Time) {
    assert_eq!(time.to_string().parse::<Time>().unwrap(), time);
}
