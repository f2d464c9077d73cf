//! Paging. A cursor is the position of the last item returned, in a form that callers do not read.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use retentio_core::{Error, Result, json, limits};
use serde::Serialize;
use serde::de::DeserializeOwned;

const DEFAULT_PAGE: usize = 100;

pub(crate) fn page_size(limit: Option<usize>) -> Result<usize> {
    limits::in_range("limit", limit.map(|limit| limit as f64), 1.0, limits::PAGE as f64)?;
    Ok(limit.unwrap_or(DEFAULT_PAGE))
}

pub(crate) fn position<P: DeserializeOwned>(cursor: Option<&str>) -> Result<Option<P>> {
    let read = |cursor: &str| {
        let position = URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| json::parse(&bytes).ok());
        position.ok_or_else(|| Error::invalid("cursor", "it is not from this list; pass `next_cursor` as it came"))
    };
    cursor.filter(|cursor| !cursor.is_empty()).map(read).transpose()
}

/// Cuts `items`, of which one more than `size` was asked for, to a page, and gives the cursor of the next.
pub(crate) fn cut<T, P: Serialize>(items: &mut Vec<T>, size: usize, position: impl Fn(&T) -> P) -> Option<String> {
    if items.len() <= size {
        return None;
    }
    items.truncate(size);
    at(&position(items.last()?))
}

pub(crate) fn at(position: &impl Serialize) -> Option<String> {
    serde_json::to_vec(position).ok().map(|bytes| URL_SAFE_NO_PAD.encode(bytes))
}
