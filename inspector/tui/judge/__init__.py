"""The actions and the pane for the judges' scores."""
