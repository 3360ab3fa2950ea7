version: 1
base: light
background: "#fffff0"
text: "#101010"
muted: "#505050"
rule: "#c0c0c0"
surface: "#f0f0e0"
selection: "#e0e0d0"
accent: "#7a1fa2"
allowed: "#006000"
denied: "#a00000"
warning: "#705000"
agents: ["#00695c", "#ad1457"]
code: github
