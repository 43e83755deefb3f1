"""Files and frames as streams of rows under a header, whatever their format."""
