version: 1
about: for a projector
background: "#000000"
text: "#ffffff"
muted: "#d6d6d6"
rule: "#9a9a9a"
surface: "#1c1c1c"
selection: "#303030"
accent: "#8ad8ff"
allowed: "#4dff88"
denied: "#ffa8a8"
warning: "#ffe14d"
agents: ["#4dffff", "#e3b8ff", "#ffc48a", "#ffb0e6", "#d6ff70", "#a8d4ff"]
code: modus-vivendi
