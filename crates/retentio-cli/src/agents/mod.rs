//! Coding agents: their events, what is stored of them, what they are given, and their settings.

pub mod capture;
pub mod event;
pub mod give;
pub mod settings;
mod tools;
pub mod transcripts;

use std::path::PathBuf;

use retentio::{Error, Result};

/// The entity that all of a person's projects share.
const PERSONAL: &str = "me";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    ClaudeCode,
    Codex,
    Gemini,
    Cursor,
}

impl Client {
    /// As the command line has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
        }
    }

    /// The folder of its settings and transcripts.
    fn home(self) -> Result<PathBuf> {
        Ok(match self {
            Self::ClaudeCode => folder_in("CLAUDE_CONFIG_DIR").unwrap_or(home()?.join(".claude")),
            Self::Codex => folder_in("CODEX_HOME").unwrap_or(home()?.join(".codex")),
            Self::Gemini => folder_in("GEMINI_CLI_HOME").unwrap_or(home()?).join(".gemini"),
            Self::Cursor => home()?.join(".cursor"),
        })
    }
}

fn home() -> Result<PathBuf> {
    etcetera::home_dir().map_err(|error| Error::invalid("the home folder", error))
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}
