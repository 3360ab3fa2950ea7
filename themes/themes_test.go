package themes_test

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/themes"
)

// luminance and contrast are WCAG 2's.
func luminance(t *testing.T, c themes.Colour) (sum float64) {
	t.Helper()
	rgb, err := strconv.ParseUint(strings.TrimPrefix(string(c), "#"), 16, 32)
	if err != nil {
		t.Fatal(err)
	}
	for i, weight := range []float64{0.0722, 0.7152, 0.2126} {
		v := float64(rgb>>(8*i)&0xff) / 255
		if v <= 0.04045 {
			sum += weight * v / 12.92
		} else {
			sum += weight * math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	return sum
}

func TestEveryInkCanBeReadOnEveryGround(t *testing.T) {
	for _, theme := range themes.Builtin() {
		least := 4.5
		if theme.Name == themes.HighContrast {
			least = 7
		}
		inks := append([]themes.Colour{theme.Text, theme.Muted, theme.Accent, theme.Allowed, theme.Denied, theme.Warning}, theme.Agents...)
		for _, ground := range []themes.Colour{theme.Background, theme.Surface, theme.Selection} {
			for _, ink := range inks {
				a, b := luminance(t, ink)+0.05, luminance(t, ground)+0.05
				if contrast := max(a, b) / min(a, b); contrast < least {
					t.Errorf("%s: %s on %s has contrast %.1f, want %.1f", theme.Name, ink, ground, contrast, least)
				}
			}
		}
	}
}

func TestQuietColoursStayGreyOnATerminalOf256(t *testing.T) {
	for _, theme := range themes.Builtin() {
		for _, quiet := range []themes.Colour{theme.Muted, theme.Rule, theme.Surface, theme.Selection} {
			if r, g, b, _ := ansi.Convert256(ansi.XParseColor(string(quiet))).RGBA(); r != g || g != b {
				t.Errorf("%s: %s becomes #%02x%02x%02x", theme.Name, quiet, r>>8, g>>8, b>>8)
			}
		}
	}
}

func save(t *testing.T, text string) (dir, path string) {
	t.Helper()
	dir = t.TempDir()
	path = filepath.Join(dir, "brand.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir, path
}

func TestAFileChangesOnlyWhatItNames(t *testing.T) {
	want := themes.Builtin()[1]
	want.Name, want.About, want.Base, want.Accent = "brand", "your own", "Light", "#AA00ff"
	for name, text := range map[string]string{
		"clean":        "base: Light\naccent: \"#AA00ff\"\n",
		"BOM and CRLF": "\ufeff# ours\r\nbase: Light\r\naccent: '#AA00ff' # violet\r\n",
	} {
		dir, path := save(t, text)
		for _, ref := range []string{path, "Brand"} {
			got, err := themes.Load(ref, dir)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%s, as %s: %v\n%s", name, ref, err, diff)
			}
		}
	}
}

func TestABadFileNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"accent: red\n":                `brand.yaml:1: "red" is not a colour`,
		"accent: #aa00ff\n":            "put the colour in quotes",
		"agents:\n- #aa00ff\n":         "put the colour in quotes",
		"acent: \"#aa00ff\"\n":         "unknown key 'acent'",
		"base: sepia\n":                `base "sepia" is not built in`,
		strings.Repeat("a:\n", 200):    "the key 'a' is given twice",
		"version: 2\nglow: true\n":     "upgrade Parallax",
		"version: one\n":               "this key does not take the str `one`",
		"base:\u00a0light\ncode: vs\n": "no-break space",
		"agents: []\n":                 "agents is empty",
		strings.Repeat("#\n", 1<<22):   "over 4 MiB",
	} {
		dir, path := save(t, text)
		for _, ref := range []string{path, "brand"} {
			if _, err := themes.Load(ref, dir); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.30q as %s: got %v, want %q", text, ref, err, want)
			}
		}
		if _, err := themes.Load(themes.Dark, dir); err != nil {
			t.Errorf("%.30q keeps a built-in theme from loading: %v", text, err)
		}
	}
}

// The file in testdata is never regenerated.
func TestAThemeOfFormat1OpensWhole(t *testing.T) {
	got, err := themes.Load("testdata/format1.yaml", "")
	want := themes.Theme{
		Version: 1, Name: "format1", About: got.About, Base: "light", Background: "#fffff0", Text: "#101010", Muted: "#505050", Rule: "#c0c0c0",
		Surface: "#f0f0e0", Selection: "#e0e0d0", Accent: "#7a1fa2", Allowed: "#006000", Denied: "#a00000", Warning: "#705000",
		Agents: []themes.Colour{"#00695c", "#ad1457"}, Code: "github",
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}
