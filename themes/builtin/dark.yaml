version: 1
about: for a dark terminal
background: "#14161b"
text: "#dfe3ea"
muted: "#9c9ea3"
rule: "#43454a"
surface: "#222429"
selection: "#303339"
accent: "#8fb4ff"
allowed: "#6fd796"
denied: "#ff7d85"
warning: "#f2c062"
agents: ["#5fd0d6", "#c9a3ff", "#f5a97f", "#f29fd0", "#b9d977", "#7cc4f5"]
code: github-dark
