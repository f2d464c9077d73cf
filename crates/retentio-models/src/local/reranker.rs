//! A cross-encoder: it reads a query and a passage together, and scores how well the one answers the other.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use retentio_core::Result;
use retentio_core::ports::{Purpose, Reranker};

use super::bert::{Bert, Wanted};
use super::cores::{self, Urgency};
use super::tokens::Tokenizer;
use super::{CONFIG_FILE, LocalModel, Precision, TOKENIZER_FILE, WEIGHTS_FILE};
use crate::hub::Hub;
use crate::math::{Linear, dot};

/// A reranker that runs in this process.
pub struct LocalReranker {
    bert: Bert,
    tokenizer: Arc<Tokenizer>,
    pooler: Linear,
    classifier: Vec<f32>,
    bias: f32,
}

impl LocalReranker {
    /// Loads the model, and downloads it first if it must and may.
    pub fn load(model: &LocalModel) -> Result<Self> {
        let folder = Hub::from_environment().folder(model, &[CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE]);
        let loaded = folder.and_then(|folder| Self::from_folder(&folder, model.precision));
        loaded.map_err(|error| error.within(format_args!("reranker {}", model.name)))
    }

    fn from_folder(folder: &Path, precision: Precision) -> Result<Self> {
        let (bert, tokenizer) = super::load(folder, precision)?;
        let not_a_reranker = |_| crate::unavailable("it has no head that gives one score; name a cross-encoder");
        let (classifier, bias) = bert.tensors.read_dense("classifier", 1, bert.width()).map_err(not_a_reranker)?;
        let pooler = bert.tensors.read_dense("pooler.dense", bert.width(), bert.width())?;
        Ok(Self {
            pooler: Linear::new(&pooler.0, pooler.1, Precision::F32),
            classifier,
            bias: bias[0],
            bert,
            tokenizer,
        })
    }

    fn logit(&self, first_state: &[f32]) -> Result<f32> {
        let mut pooled = Vec::new();
        self.pooler.apply(first_state, &mut pooled);
        pooled.iter_mut().for_each(|value| *value = value.tanh());
        let logit = dot(&pooled, &self.classifier) + self.bias;
        if logit.is_finite() {
            Ok(logit)
        } else {
            Err(self.bert.tensors.damaged("it gives scores that are not numbers"))
        }
    }
}

impl Reranker for LocalReranker {
    fn score(&self, query: &str, passages: &[&str], max_tokens: usize, deadline: Option<Instant>) -> Result<Vec<f32>> {
        let most_tokens = max_tokens.min(self.bert.most_tokens());
        let query = self.tokenizer.ids("", query, most_tokens)?;
        let urgency = Urgency { purpose: Purpose::Query, deadline };
        cores::map(
            passages,
            |passage| passage.len(),
            |passage| {
                let sequence = self.tokenizer.pair(&query, passage, most_tokens)?;
                self.logit(&self.bert.encode(&sequence, Wanted::FirstToken, urgency)?)
            },
        )
    }
}
