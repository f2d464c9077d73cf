//! Settings from one TOML file, overridden by environment variables: `llm.base_url` is `RETENTIO_LLM_BASE_URL`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use etcetera::{BaseStrategy, choose_base_strategy};
use retentio_core::{Result, json};
use serde_json::Value;

use super::{Config, wrong};

const PREFIX: &str = "RETENTIO";

impl Config {
    /// Reads the settings as the `retentio` command does: from `file`, else from the one that `RETENTIO_CONFIG` names,
    /// else from `retentio/config.toml` in the user's configuration folder if it is there; then from the environment.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let named = file.map(Path::to_owned).or_else(|| std::env::var_os("RETENTIO_CONFIG").map(PathBuf::from));
        let usual = || choose_base_strategy().ok().map(|folders| folders.config_dir().join("retentio/config.toml"));
        let config = match named.clone().or_else(usual).map(|path| (std::fs::read_to_string(&path), path)) {
            Some((Ok(text), path)) => Self::from_toml(&text).map_err(|error| error.within(path.display()))?,
            Some((Err(error), path)) if named.is_some() || error.kind() != ErrorKind::NotFound => {
                return Err(wrong(path.display(), format_args!("cannot read the settings: {error}")));
            }
            _ => Self::default(),
        };
        config.with_variables(&|name| std::env::var(name).ok())
    }

    /// Reads the text of a settings file.
    pub fn from_toml(text: &str) -> Result<Self> {
        // The parser's own message quotes the line, which may hold a key.
        toml::from_str(text).map_err(|error| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            wrong(format_args!("line {line}"), error.message())
        })
    }

    /// The address of the store.
    pub fn store_address(&self) -> Result<String> {
        match self.store.as_deref() {
            Some("") => Err(wrong("store", "it is empty; give a file or a postgres:// address")),
            Some(address) => Ok(address.to_owned()),
            None => {
                let folders =
                    choose_base_strategy().map_err(|_| wrong("store", "there is no home folder; name a store"))?;
                Ok(folders.data_dir().join("retentio").join("memory.db").display().to_string())
            }
        }
    }

    fn with_variables(mut self, variable: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        for pointer in pointers(&self.to_json()?) {
            let name = format!("{PREFIX}{}", pointer.replace('/', "_").to_uppercase());
            if let Some(text) = variable(&name).filter(|text| !text.is_empty()) {
                // A variable has no type: it is text where text will do, and else a TOML or JSON value.
                let typed = toml::from_str::<Value>(&format!("value = {text}")).map(|mut table| table["value"].take());
                let typed = typed.or_else(|_| serde_json::from_str(&text));
                self = match (self.with_value(&pointer, text.into()), typed) {
                    (Err(_), Ok(value)) => self.with_value(&pointer, value),
                    (result, _) => result,
                }
                .map_err(|error| wrong(name, error))?;
            }
        }
        Ok(self)
    }

    fn with_value(&self, pointer: &str, value: Value) -> Result<Self> {
        let mut settings = self.to_json()?;
        if let Some(setting) = settings.pointer_mut(pointer) {
            *setting = value;
        }
        json::from_value(settings)
    }

    fn to_json(&self) -> Result<Value> {
        serde_json::to_value(self).map_err(|error| wrong("settings", error))
    }
}

/// `/store`, `/llm/model` and so on.
fn pointers(settings: &Value) -> Vec<String> {
    let of_section = |(section, value): (&String, &Value)| match value.as_object() {
        Some(fields) => fields.keys().map(|field| format!("/{section}/{field}")).collect(),
        None => vec![format!("/{section}")],
    };
    settings.as_object().into_iter().flatten().flat_map(of_section).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(variables: &[(&str, &str)]) -> Result<Config> {
        let file = Config::from_toml("store = 'a.db'\n[context]\nbudget = 900\nbuffer_turns = 4")?;
        file.with_variables(&|name| variables.iter().find(|(key, _)| *key == name).map(|(_, text)| text.to_string()))
    }

    #[test]
    fn variables_override_the_file() {
        let config = with(&[("RETENTIO_CONTEXT_BUDGET", "1200"), ("RETENTIO_LLM_MODEL", "42")]).unwrap();
        assert_eq!((config.context.budget, config.context.buffer_turns), (1200, 4));
        assert_eq!((config.store.as_deref(), config.llm.model.as_deref()), (Some("a.db"), Some("42")));
    }

    #[test]
    fn a_wrong_setting_is_named() {
        assert!(
            with(&[("RETENTIO_CONTEXT_BUDGET", "lots")]).unwrap_err().detail.starts_with("RETENTIO_CONTEXT_BUDGET")
        );
        let error = Config::from_toml("\n[cache]\nmegabites = 1").unwrap_err();
        assert!(error.detail.starts_with("line 3: unknown field `megabites`"), "{error}");
    }
}
