"""Excel and OpenDocument spreadsheets. Each format's reader fills the sheets of `workbooks`."""
