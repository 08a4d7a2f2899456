"""What the Decision regions pane shows beyond the flat plot: inner boundaries, three dimensions and a drawing pad."""
