"""The panel that shows the fields of what is selected."""
