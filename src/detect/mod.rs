//! Finds what is planted in a document. It knows no formats.
