//! A Parquet file's rows, one to a line.

use super::fault::{Fault, Room, damaged};
use parquet::file::reader::{FileReader, SerializedFileReader};
use tokio_util::bytes::Bytes;

/// A row takes at least this much as text, however well it is packed.
const LEAST_ROW_BYTES: usize = 8;

pub(super) fn as_json_lines(bytes: Vec<u8>, limit_mib: usize) -> Result<String, Fault> {
    let reader = SerializedFileReader::new(Bytes::from(bytes)).map_err(damaged)?;
    let mut stated = Room::of(limit_mib);
    for group in reader.metadata().row_groups() {
        let size = |number: i64| usize::try_from(number).unwrap_or(usize::MAX);
        stated.take(size(group.num_rows()).saturating_mul(LEAST_ROW_BYTES))?;
        for column in group.columns() {
            stated.take(size(column.uncompressed_size()).max(size(column.num_values())))?;
        }
    }
    // A dictionary holds a value once, however many rows have it.
    let (mut room, mut text) = (Room::of(limit_mib), String::new());
    for row in reader.get_row_iter(None).map_err(damaged)? {
        let line = format!("{}\n", row.map_err(damaged)?.to_json_value());
        room.take(line.len())?;
        text += &line;
    }
    Ok(text)
}
