//! Files in, through the real engine and real stores, and out again.

mod agents;
mod chats;
mod damage;
mod frozen;
mod harness;
mod memories;
mod messengers;
mod notes;
mod renderings;
mod round_trip;
mod tables;
mod tickets;
