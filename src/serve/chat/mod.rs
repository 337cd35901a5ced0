//! The wire format of `/v1/chat/completions`.

mod chunks;
mod reply;
mod request;

pub(super) use chunks::Chunks;
#[cfg(test)]
pub(super) use chunks::call_json;
pub(super) use reply::ChatReply;
pub(super) use request::{read, to_send};
