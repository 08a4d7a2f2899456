"""The Lessons menu and panel."""
