version: 1
about: for a light terminal
background: "#fcfcfa"
text: "#1f242e"
muted: "#606266"
rule: "#c5c6c9"
surface: "#eeeff1"
selection: "#e2e4e8"
accent: "#2656c4"
allowed: "#0f701f"
denied: "#bd1f2f"
warning: "#8a5700"
agents: ["#086c75", "#7138c2", "#a34610", "#a82676", "#4f6b00", "#0b639e"]
code: github
