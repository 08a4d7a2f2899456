"""The Lessons menu and panel. The lessons themselves are the files in course/."""
