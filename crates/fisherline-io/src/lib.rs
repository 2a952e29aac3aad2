//! Reads and writes the files of fisherline: images, tables, arrays and models.
