//! The wire format of `/v1/responses`.

mod events;
mod kept;
mod reply;
mod request;
mod translate;

pub(super) use kept::Kept;
pub(super) use reply::ResponsesReply;
pub(super) use request::{History, read, to_send};
pub(super) use translate::{as_chat_request, as_events};
