//! Cutting a response's body into payloads, each of which should be one JSON frame.

use eventsource_stream::{EventStreamError, Eventsource};
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, TryStreamExt, future, stream};
use tokio::io::AsyncRead;
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};

pub(super) const MAX_REPLY_MIB: usize = 16;
pub(super) const MAX_REPLY_BYTES: usize = MAX_REPLY_MIB << 20;
/// OpenAI's last event. It is no proof of success, since some servers send it after an error too.
const DONE: &str = "[DONE]";

#[derive(Debug, Clone, Copy)]
pub(super) enum Framing {
    JsonLines,
    /// Server-sent events, or one JSON body from a server that doesn't stream.
    Events,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum BodyError {
    #[error("the reply is over the limit of {MAX_REPLY_MIB} MiB")]
    TooLarge,
    #[error("the connection broke: {0}")]
    Broke(String),
}

/// Blank lines and keep-alive comments give no payload, so that a reader can't take them for a sign of life.
pub(super) fn payloads<'a>(
    body: impl AsyncRead + Send + 'a,
    framing: Framing,
) -> BoxStream<'a, Result<String, BodyError>> {
    let payloads = match framing {
        Framing::JsonLines => lines(body).boxed(),
        Framing::Events => event_data(lines(body)).boxed(),
    };
    payloads
        .map_ok(|payload| payload.trim().to_owned())
        .try_filter(|payload| future::ready(!payload.is_empty()))
        .boxed()
}

fn lines(body: impl AsyncRead) -> impl Stream<Item = Result<String, BodyError>> {
    FramedRead::new(body, LinesCodec::new_with_max_length(MAX_REPLY_BYTES)).then(|line| async {
        // Without this, a flood of lines that hold no payload could keep a time-out from ever being looked at.
        tokio::task::coop::consume_budget().await;
        line.map_err(|error| match error {
            LinesCodecError::MaxLineLengthExceeded => BodyError::TooLarge,
            LinesCodecError::Io(error) => BodyError::Broke(error.to_string()),
        })
    })
}

fn event_data(lines: impl Stream<Item = Result<String, BodyError>>) -> impl Stream<Item = Result<String, BodyError>> {
    let mut repair = EventRepair::default();
    // The parser would drop a last event that no blank line follows.
    let lines = lines.chain(stream::iter([Ok(String::new())]));
    let events = lines.map(move |line| repair.line(&line?)).eventsource();
    events.map_ok(|event| event.data).try_filter(|data| future::ready(data.trim() != DONE)).map_err(|error| match error
    {
        EventStreamError::Transport(error) => error,
        other => BodyError::Broke(other.to_string()),
    })
}

/// Makes a well-formed event stream of what servers really send.
///
/// The parser keeps to the standard: it skips a line that it doesn't know, and holds an event of any size until a
/// blank line comes. Here a skipped line could be a call or an error, and an event could have no end.
#[derive(Default)]
struct EventRepair {
    /// The data that the parser holds for an event that hasn't ended.
    pending_bytes: usize,
    /// The body is one JSON value, spread over many lines.
    is_one_value: bool,
}

impl EventRepair {
    /// What to give the parser in place of a line.
    fn line(&mut self, line: &str) -> Result<String, BodyError> {
        // To the parser a bare carriage return ends the line, and what follows would be skipped.
        let line = line.replace('\r', " ");
        self.is_one_value |= self.pending_bytes == 0 && line.trim_end() == "{";
        if self.is_one_value && !line.trim().is_empty() {
            return self.data(&line);
        }
        if let Some(data) = line.strip_prefix("data:") {
            return self.data(data);
        }
        if [":", "event:", "id:", "retry:"].iter().any(|field| line.starts_with(field)) {
            return Ok(line + "\n");
        }
        self.pending_bytes = 0;
        // Anything else is an unstreamed reply, a bare error or garbage. It becomes an event of its own.
        Ok(if line.trim().is_empty() { "\n".to_owned() } else { format!("\ndata:{line}\n\n") })
    }

    fn data(&mut self, data: &str) -> Result<String, BodyError> {
        // Some servers leave out the blank line after each event.
        if self.pending_bytes == 0 && is_whole(data) {
            return Ok(format!("data:{data}\n\n"));
        }
        self.pending_bytes += data.len() + 1;
        if self.pending_bytes > MAX_REPLY_BYTES { Err(BodyError::TooLarge) } else { Ok(format!("data:{data}\n")) }
    }
}

fn is_whole(data: &str) -> bool {
    matches!(data.trim(), "" | DONE) || serde_json::from_str::<serde::de::IgnoredAny>(data).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(body: &str) -> Result<Vec<String>, BodyError> {
        futures::executor::block_on(payloads(body.as_bytes(), Framing::Events).try_collect())
    }

    #[test]
    fn comments_other_fields_and_the_done_marker_are_no_payloads() {
        let body = ": ping\r\n\r\nevent: chunk\r\nid: 1\r\nretry: 5\r\ndata: {}\r\n\r\ndata:\n\ndata: [DONE]\n\n";
        assert_eq!(events(body).unwrap(), ["{}"]);
    }

    #[test]
    fn an_event_may_span_lines_and_may_lack_its_blank_line() {
        assert_eq!(events("data: {\"a\":\n: ping\ndata: 1\ndata: }\n\n").unwrap(), ["{\"a\":\n1\n}"]);
        assert_eq!(events("data: [1]\ndata:[2]\ndata: [3").unwrap(), ["[1]", "[2]", "[3"]);
    }

    #[test]
    fn no_line_is_skipped_for_being_malformed() {
        assert_eq!(
            events("{\"error\":1}\ndta: [1]\ndata: [2]\r[3]\n").unwrap(),
            ["{\"error\":1}", "dta: [1]", "[2] [3]"]
        );
        // The parser panics on a stream that begins with a byte order mark.
        assert_eq!(events("\u{feff}data: {}\n\n").unwrap(), ["\u{feff}data: {}"]);
    }

    #[test]
    fn an_event_of_many_lines_has_the_same_limit_as_one_line() {
        let mut repair = EventRepair::default();
        let line = format!("data:{}", "x".repeat(MAX_REPLY_BYTES / 2));
        assert!(repair.line(&line).is_ok() && repair.line("").is_ok() && repair.line(&line).is_ok());
        assert_eq!(repair.line(&line), Err(BodyError::TooLarge));
    }
}
