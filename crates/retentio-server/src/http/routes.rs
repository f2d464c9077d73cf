//! The table of routes.

use axum::http::Method;
use retentio::blocking::{Entity, Memory};
use retentio::*;

use super::route::Route;
use crate::Need::{Admin, Read, Write};

pub(super) fn all() -> Vec<Route> {
    vec![
        Route::entity::<Remember, _>(Method::POST, "/episodes", Write, Entity::remember),
        Route::entity::<ListEpisodes, _>(Method::GET, "/episodes", Read, Entity::episodes),
        Route::entity::<GetEpisode, _>(Method::GET, "/episodes/{id}", Read, Entity::episode),
        Route::entity::<Recall, _>(Method::POST, "/recall", Read, Entity::recall),
        Route::entity::<Context, _>(Method::POST, "/context", Read, Entity::context),
        Route::entity::<Settle, _>(Method::POST, "/settle", Read, Entity::settle),
        Route::entity::<Nothing, _>(Method::GET, "", Read, Entity::describe),
        Route::tenant::<ListEntities, _>(Method::GET, "/entities", Read, Memory::entities),
        Route::tenant::<Search, _>(Method::POST, "/search", Read, Memory::search),
        Route::tenant::<Nothing, _>(Method::GET, "/status", Admin, Memory::status),
    ]
}
