//! What must not reach memory as it is: secrets, and text that tries to instruct the agent.

pub mod favours;
pub mod guard;
pub mod redact;
