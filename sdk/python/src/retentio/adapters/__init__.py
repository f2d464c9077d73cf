"""Memory for agent frameworks. Each module needs its framework, which an extra such as `retentio[crewai]` installs."""
