//! Files in, through the real engine and real stores, and out again.

mod chats;
mod damage;
mod frozen;
mod harness;
mod memories;
mod renderings;
mod round_trip;
mod tables;
