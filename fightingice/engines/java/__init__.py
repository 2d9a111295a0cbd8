"""What all the Java engines share: their installation, the JVM and Java entries."""
