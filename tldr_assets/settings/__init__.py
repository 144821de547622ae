"""What users write in tldr.yaml and readers.yaml. Each stage of the pipeline has a section of its own."""
