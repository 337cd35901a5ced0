//! Storing a request as an edit of an earlier one: so many bytes of its start and of its end, with a new middle.
//! Each step of a conversation repeats the one before, and each trial repeats the prompt and the tools.

use super::fault::Fault;
use super::schema::stores_changes;
use crate::stored::Exchange;
use rusqlite::{Connection, OptionalExtension, Transaction, params};

struct StoredRequest {
    exchange: i64,
    text: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Edit {
    head: usize,
    tail: usize,
}

impl Edit {
    fn between(base: &str, new: &str) -> Self {
        let count_same = |(a, b): &(u8, u8)| a == b;
        let head = new.floor_char_boundary(base.bytes().zip(new.bytes()).take_while(count_same).count());
        let tail = base[head..].bytes().rev().zip(new[head..].bytes().rev()).take_while(count_same).count();
        Self { head, tail: new.len() - new.ceil_char_boundary(new.len() - tail) }
    }

    fn middle(self, new: &str) -> &str {
        &new[self.head..new.len() - self.tail]
    }

    /// `None` if it doesn't fit the text.
    fn apply(self, text: &mut String, middle: &str) -> Option<()> {
        let replaced = self.head..text.len().checked_sub(self.tail)?;
        text.get(replaced.clone())?;
        text.replace_range(replaced, middle);
        Some(())
    }
}

/// The exchanges of one transaction.
#[derive(Default)]
pub(super) struct Exchanges {
    /// The last request that was stored whole.
    whole: Option<StoredRequest>,
}

impl Exchanges {
    /// `follows` is the key of the trial's step before this one.
    pub fn add(
        &mut self,
        transaction: &Transaction,
        target: &str,
        request: String,
        exchange: &Exchange,
        follows: Option<&str>,
    ) -> Result<(), Fault> {
        let reply = serde_json::to_string(&exchange.reply)?;
        let mut same = transaction.prepare_cached("SELECT 1 FROM exchanges WHERE key = ? AND reply = ?")?;
        if same.exists([&exchange.key, &reply])? {
            return Ok(());
        }
        let before = follows.map(|key| stored(transaction, key)).transpose()?.flatten();
        let edit =
            before.as_ref().or(self.whole.as_ref()).map(|base| (base.exchange, Edit::between(&base.text, &request)));
        // One that has little in common makes a better base for those after it.
        let edit = edit.filter(|(_, edit)| before.is_some() || edit.middle(&request).len() * 2 < request.len());

        let text = edit.map_or(request.as_str(), |(_, edit)| edit.middle(&request));
        let id = transaction
            .prepare_cached("INSERT INTO exchanges (key, model, request, reply, failed) VALUES (?, ?, ?, ?, ?)")?
            .insert(params![exchange.key, target, text, reply, !exchange.reply.is_reusable()])?;
        if let Some((base, Edit { head, tail })) = edit {
            let mut insert = transaction.prepare_cached("INSERT INTO request_edits VALUES (?, ?, ?, ?)")?;
            insert.execute([id, base, head as i64, tail as i64])?;
        } else {
            self.whole = Some(StoredRequest { exchange: id, text: request });
        }
        Ok(())
    }
}

/// The JSON text of the request with this key.
pub(super) fn text(connection: &Connection, key: &str) -> Result<Option<String>, Fault> {
    Ok(stored(connection, key)?.map(|request| request.text))
}

fn stored(connection: &Connection, key: &str) -> Result<Option<StoredRequest>, Fault> {
    let mut first = connection.prepare_cached("SELECT id, request FROM exchanges WHERE key = ? LIMIT 1")?;
    let found = first.query_row([key], |row| Ok((row.get(0)?, row.get::<_, String>(1)?))).optional()?;
    let Some((exchange, mut text)) = found else { return Ok(None) };
    let mut edits = Vec::new();
    if stores_changes(connection)? {
        // A base comes before its edit, so this ends.
        let mut select = connection.prepare_cached(
            "SELECT base, head, tail, request FROM request_edits JOIN exchanges ON id = base WHERE exchange = ?1 AND base < ?1",
        )?;
        let read = |row: &rusqlite::Row| {
            let (head, tail): (u32, u32) = (row.get(1)?, row.get(2)?);
            Ok((row.get::<_, i64>(0)?, Edit { head: head as usize, tail: tail as usize }, row.get(3)?))
        };
        let mut at = exchange;
        while let Some((base, edit, base_text)) = select.query_row([at], read).optional()? {
            edits.push((edit, std::mem::replace(&mut text, base_text)));
            at = base;
        }
    }
    for (edit, middle) in edits.iter().rev() {
        edit.apply(&mut text, middle).ok_or(Fault::Content("a request doesn't fit the one before it"))?;
    }
    Ok(Some(StoredRequest { exchange, text }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_gives_the_new_text_back_whatever_the_two_share() {
        // Some of these characters share their first or their last bytes.
        let texts = ["", "a", "aa", "aXa", "é", "è", "ũ", "aéa", "aèèa", "語a語"];
        for (base, new) in texts.iter().flat_map(|base| texts.map(|new| (base, new))) {
            let (edit, mut text) = (Edit::between(base, new), base.to_string());
            edit.apply(&mut text, edit.middle(new)).unwrap();
            assert_eq!(text, new);
        }
        assert_eq!(Edit::between("[a]!", "[a,b]!").middle("[a,b]!"), ",b");
    }

    #[test]
    fn an_edit_that_does_not_fit_is_refused() {
        for (head, tail) in [(3, 0), (0, 3), (1, 0), (2, 2)] {
            assert_eq!(Edit { head, tail }.apply(&mut "é".to_owned(), "x"), None);
        }
    }
}
