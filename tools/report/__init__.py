"""report.html and the replay viewer: pages that are one file each, and work offline."""
