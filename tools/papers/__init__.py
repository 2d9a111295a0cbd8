"""The experiments of published papers, with a folder for each paper."""
