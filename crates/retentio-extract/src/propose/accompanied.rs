//! A language model with the reader beside it.
//!
//! The model gives the facts. The reader adds what the model is not asked for, since that must be judged alike under
//! either extractor: wishes to be forgotten, signs of change, remedies, and the assistant's promises.

use retentio_core::link::WISH;
use retentio_core::ports::{Conduct, Extraction, Extractor, Finding, Reading};
use retentio_core::{Claim, Result, Role};

use super::{LlmExtractor, LocalExtractor};

pub struct Accompanied {
    pub model: LlmExtractor,
    pub reader: LocalExtractor,
}

impl Extractor for Accompanied {
    fn name(&self) -> &str {
        self.model.name()
    }

    fn conduct(&self) -> Conduct {
        self.model.conduct()
    }

    fn extract(&self, reading: &Reading<'_>) -> Result<Extraction> {
        let read = self.reader.extract(reading)?.findings;
        let mut extraction = self.model.extract(reading)?;
        let (findings, mut added) = (&mut extraction.findings, Vec::new());
        for local in read {
            let is_of_its_sentence = |other: &Finding| {
                let (own, its) = (&local.claim.quote, &other.claim.quote);
                other.episode == local.episode && (own.contains(its) || its.contains(own))
            };
            if local.claim.is_cue_of(WISH) {
                findings.retain(|other| !is_of_its_sentence(other));
            }
            let mut is_told = false;
            for other in findings.iter_mut().filter(|other| is_of_its_sentence(other)) {
                (other.sign, is_told) = (other.sign.max(local.sign), true);
                other.claim.scope = other.claim.scope.or(local.claim.scope);
            }
            let is_assistants = reading.turns.iter().any(|it| it.id == local.episode && it.role == Role::Assistant);
            if is_assistants || local.claim.is_cue() && local.claim.topic.is_some() {
                added.push(local);
            } else if local.sign.is_some() && !is_told {
                added.push(Finding { claim: Claim::cue(&local.claim.subject, None, &local.claim.quote), ..local });
            }
        }
        findings.extend(added);
        Ok(extraction)
    }
}
