"""Users' files: CSV, TSV, xlsx and Parquet, as people save them."""
