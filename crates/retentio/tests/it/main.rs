//! Stories told through the public API, with real stores and real models.

mod across;
mod context;
mod digests;
mod facts;
mod harness;
mod jobs;
mod languages;
mod lockstep;
mod quality;
mod remember;
mod remote;
mod safety;
mod search;
