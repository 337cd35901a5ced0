//! Parts of the interface that no one screen owns.

pub mod canvas;
pub mod editor;
pub mod form;
pub mod line_input;
pub mod list;
pub mod picker;
pub mod rich;
pub mod scroll;
pub mod signs;
