//! The request and response of each operation. The library, the command line and every transport use these same types.

/// Declares a request: every field has a default, and an unknown one is refused.
macro_rules! request {
    ($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        $(#[$meta])*
        pub struct $name { $($fields)* }
    };
}

/// Declares a response, or a part of one.
macro_rules! response {
    ($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[non_exhaustive]
        $(#[$meta])*
        pub struct $name { $($fields)* }
    };
}

/// Declares a choice among names.
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        $(#[$meta])*
        pub enum $name { $($variants)* }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                retentio_core::json::from_value(text.into())
            }
        }
    };
}

/// Lets `()` stand for a request with every default.
macro_rules! from_unit {
    ($($name:ident),*) => {
        $(impl From<()> for $name {
            fn from((): ()) -> Self {
                Self::default()
            }
        })*
    };
}

pub(crate) mod cursor;
pub(crate) mod deadline;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod export_lines;

mod context;
mod episodes;
mod facts;
mod forget;
mod graph;
mod keys;
mod ledgers;
mod recall;
mod remember;
mod search;
mod service;
mod transfer;
mod turn;
mod write_facts;

pub use context::*;
pub use episodes::*;
pub use facts::*;
pub use forget::*;
pub use graph::*;
pub use keys::*;
pub use ledgers::*;
pub use recall::*;
pub use remember::*;
pub use search::*;
pub use service::*;
pub use transfer::*;
pub use turn::*;
pub use write_facts::*;

request! {
    /// The request of an operation that needs none. Pass `()`.
    pub struct Nothing {}
}

from_unit!(Nothing);
