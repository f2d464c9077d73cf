//! How much an episode matters, when its writer does not say.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::NewEpisode;

/// A base importance, and the rules that add to it. The sum is held between 0 and 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ImportanceRules {
    /// The importance of an episode that no rule matches.
    pub base: f64,
    /// Each rule that matches adds once.
    pub rules: Vec<ImportanceRule>,
}

/// Adds to the importance of the episodes whose `field` has one of the values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ImportanceRule {
    /// `outcome`, `kind`, `role` or `metadata.KEY`.
    pub field: String,
    /// The values that match, in any letter case. With none, any value but false, zero or empty matches.
    #[serde(default)]
    pub any_of: Vec<String>,
    /// What a match adds.
    pub add: f64,
}

impl ImportanceRule {
    /// A rule on `outcome`, `kind`, `role` or `metadata.KEY`.
    pub fn new(field: &str, any_of: &[&str], add: f64) -> Self {
        Self { field: field.to_owned(), any_of: any_of.iter().map(|&value| value.to_owned()).collect(), add }
    }

    /// Whether episodes have the field that it names.
    #[doc(hidden)]
    pub fn is_valid(&self) -> bool {
        let is_field =
            ["outcome", "kind", "role"].contains(&self.field.as_str()) || self.field.starts_with("metadata.");
        is_field && self.add.is_finite()
    }

    fn matches(&self, episode: &NewEpisode) -> bool {
        let Some(value) = self.value_in(episode) else { return false };
        if self.any_of.is_empty() {
            return !["", "false", "0", "null"].contains(&value.as_str());
        }
        self.any_of.iter().any(|wanted| wanted.eq_ignore_ascii_case(&value))
    }

    fn value_in(&self, episode: &NewEpisode) -> Option<String> {
        match self.field.as_str() {
            "outcome" => episode.outcome.clone(),
            "kind" => episode.kind.clone(),
            "role" => Some(episode.role.as_str().to_owned()),
            field => match episode.metadata.get(field.strip_prefix("metadata.")?)? {
                Value::String(text) => Some(text.clone()),
                other => Some(other.to_string()),
            },
        }
    }
}

impl Default for ImportanceRules {
    fn default() -> Self {
        let rules = vec![
            ImportanceRule::new("outcome", &["escalated", "unresolved", "critical_bug"], 0.3),
            ImportanceRule::new("outcome", &["resolved"], 0.1),
            ImportanceRule::new("metadata.customer_tier", &["enterprise"], 0.1),
            ImportanceRule::new("metadata.churn_risk", &[], 0.2),
        ];
        Self { base: 0.5, rules }
    }
}

impl ImportanceRules {
    /// The importance that the rules give an episode.
    #[doc(hidden)]
    pub fn score(&self, episode: &NewEpisode) -> f64 {
        let added: f64 = self.rules.iter().filter(|rule| rule.matches(episode)).map(|rule| rule.add).sum();
        ((self.base + added).clamp(0.0, 1.0) * 1e6).round() / 1e6
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_default_rules_add_up_to_at_most_one() {
        for (fields, expected) in [
            (json!({}), 0.5),
            (json!({"outcome": "resolved", "metadata": {"churn_risk": false}}), 0.6),
            (json!({"outcome": "Escalated", "metadata": {"customer_tier": "enterprise"}}), 0.9),
            (json!({"outcome": "unresolved", "metadata": {"customer_tier": "enterprise", "churn_risk": true}}), 1.0),
        ] {
            let episode: NewEpisode = serde_json::from_value(fields).unwrap();
            assert_eq!(ImportanceRules::default().score(&episode), expected);
        }
    }
}
