# Mid-tones that read on light and dark backgrounds, as the terminal is never asked for its own.
muted: "#7d8490"
border: "#7d8490"
accent: "#8271f2"
user: "#2a8bd2"
code: "#1a948f"
passed: "#2b9856"
failed: "#e5484d"
errored: "#b57a0b"
