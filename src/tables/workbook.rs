//! An Excel workbook's cells, as they are shown.

use super::fault::{Fault, Room, damaged};
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use serde::{Deserialize, Serialize};
use std::io::{Cursor, Read};

/// What a cell costs beside its text, so that a far column can't fill the memory with empty ones.
const CELL_BYTES: usize = 8;
/// The two formats whose look depends on the reader's country, and what they are shown as here.
const LOCAL_FORMATS: [(u32, &str); 2] = [(14, "yyyy-mm-dd"), (22, "yyyy-mm-dd hh:mm")];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workbook {
    pub sheets: Vec<Sheet>,
}

#[derive(Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    /// Those that aren't empty, each with its number.
    pub rows: Vec<(usize, Vec<String>)>,
}

pub(super) fn as_json(bytes: Vec<u8>, limit_mib: usize) -> Result<String, Fault> {
    check_size(&bytes, Room::of(limit_mib))?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let date_system = if book.has_1904_epoch() { ssfmt::DateSystem::Date1904 } else { ssfmt::DateSystem::Date1900 };
    let options = ssfmt::FormatOptions { date_system, ..Default::default() };
    let (mut sheets, mut room) = (Vec::new(), Room::of(limit_mib));
    for about in book.sheets_metadata().to_vec().into_iter().filter(|about| about.typ == SheetType::WorkSheet) {
        let mut rows: Vec<(usize, Vec<String>)> = Vec::new();
        let mut cells = book.worksheet_cells_reader(&about.name).map_err(damaged)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let text = shown(cell.get_value(), format, &options);
            if text.trim().is_empty() {
                continue;
            }
            let (number, column) = (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
            let (_, row) = match rows.pop_if(|(last, _)| *last == number) {
                Some(last) => rows.push_mut(last),
                None => rows.push_mut((number, Vec::new())),
            };
            room.take(text.len() + (column + 1).saturating_sub(row.len()) * CELL_BYTES)?;
            row.resize(row.len().max(column + 1), String::new());
            row[column] = text;
        }
        sheets.push(Sheet { name: about.name, is_hidden: about.visible != SheetVisible::Visible, rows });
    }
    serde_json::to_string(&Workbook { sheets }).map_err(damaged)
}

/// By unpacking, since the sizes that an archive states may be false.
fn check_size(bytes: &[u8], mut room: Room) -> Result<(), Fault> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(room.left as u64 + 1);
        room.take(std::io::copy(&mut part, &mut std::io::sink()).map_err(damaged)? as usize)?;
    }
    Ok(())
}

fn shown(value: &DataRef, format: Option<&calamine::NumberFormat>, options: &ssfmt::FormatOptions) -> String {
    let number = match value {
        DataRef::Int(number) => *number as f64,
        DataRef::Float(number) => *number,
        DataRef::DateTime(date) => date.as_f64(),
        DataRef::Bool(flag) => return flag.to_string().to_uppercase(),
        other => return calamine::Data::from(other.clone()).to_string().replace("\r\n", "\n"),
    };
    // Excel's `General` would round a long id, which no case should lose.
    let own = format.filter(|format| !["general", "@"].contains(&format.format_code.to_lowercase().as_str()));
    let formatted = own.and_then(|format| {
        let local = LOCAL_FORMATS.iter().find(|(id, _)| format.format_id == Some(*id));
        ssfmt::format(number, local.map_or(&format.format_code, |(_, code)| code), options).ok()
    });
    // Excel itself keeps fifteen digits.
    formatted
        .map_or_else(|| format!("{number:.14e}").parse().unwrap_or(number).to_string(), |text| text.trim().to_owned())
}
