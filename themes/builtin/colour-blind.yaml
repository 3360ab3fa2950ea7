version: 1
about: blue against orange, never green against red
background: "#14161b"
text: "#e6e8ec"
muted: "#9c9ea3"
rule: "#43454a"
surface: "#222429"
selection: "#303339"
accent: "#d7dcf5"
allowed: "#56b4e9"
denied: "#ff9233"
warning: "#f0e442"
agents: ["#e3a3c8", "#5fd6b4", "#b7b0ff", "#e8d5a3", "#a3d5e8", "#d0d0d0"]
code: github-dark
