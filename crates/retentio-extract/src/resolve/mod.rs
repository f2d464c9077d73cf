//! What every proposer needs to turn words into a claim: whose words they are, who and when is meant, and a sentence.

pub mod dates;
pub mod people;
pub mod speaker;
pub mod voice;
pub mod wording;
