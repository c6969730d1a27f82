"""Each format sets a document, and alone escapes what users wrote."""
