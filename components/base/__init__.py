"""What every component is built from: checked fields, change tracking, errors and scaling."""
