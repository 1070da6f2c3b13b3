"""The strategies of the two theses: gcb-safe, gcb and adcomb. See docs/theses.md."""
