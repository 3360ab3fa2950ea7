package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/themes"
	"github.com/parallax/parallax/tui/internal/widget/style"
)

func dark() *style.Styles { return style.New(themes.Builtin()[0]) }

func plain(text string, width int) string {
	return ansi.Strip(strings.Join(New().Render(dark(), text, width), "\n"))
}

// long is a head and then 20 KB of numbered lines.
func long(head, line string) string {
	text := []byte(head)
	for i := 1; len(text) < 20<<10; i++ {
		text = fmt.Appendf(text, line, i)
	}
	return string(text)
}

func shapes() map[string]string {
	return map[string]string{
		"prose": long("", "Paragraph n%d. says that a tenant can be **pinned** to one region, and then stays there.\n\n"),
		"mixed": long("", "## Step n%d.\n\nRun `check`:\n\n```go\nerr := run(ctx)\n```\n\n- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n"),
		"fence": long("```go\n", "fmt.Println(\"n%d.\") // a fence that never closes\n"),
		"list":  long("", "%d. an item n%[1]d. of one tight list\n"),
		"table": long("| id | state |\n|---|---|\n", "| n%d. | open and waiting |\n"),
	}
}

func TestRender(t *testing.T) {
	for text, want := range map[string]string{
		"# Title\n\nSome **bold** and `code`.":                   "Title\n\nSome bold and code.",
		"1. one\n\n2. two\n   - under":                           "1. one\n\n2. two\n   • under",
		"- one\n  - under":                                       "• one\n  • under",
		"Pass <ticket id> to <b>it</b>.":                         "Pass <ticket id> to <b>it</b>.",
		"See [the docs](https://example.com/a).":                 "See the docs https://example.com/a.",
		"[1]: https://example.com/a":                             "[1]: https://example.com/a",
		"```\na\n\n# b\n```\nafter":                              "  a\n  \n  # b\n\nafter",
		"```go\nif a < b && c {\n\treturn\n```":                  "  if a < b && c {\n      return",
		"```nosuch\nx":                                           "  x",
		"> quoted\n>\n> - [x] done\n> - [ ] not":                 "│ quoted\n│ \n│ • [✓] done\n│ • [ ] not",
		"| a | n |\n|---|--:|\n| `x\\|y` | 10 |":                 " a   │  n \n─────┼────\n x|y │ 10 ",
		"a \\* b, `c\\*`, ~~d~~, <https://example.com/?a=1&b=2>": `a * b, c\*, d, https://example.com/?a=1&b=2`,
		"<div>\nhidden?\n</div>\n<!-- no -->":                    "<div>\nhidden?\n</div>\n<!-- no -->",
		"![a chart](c.png)":                                      "image: a chart c.png",
		"- " + strings.Repeat("word ", 13):                       "• " + strings.Repeat("word ", 10) + "word\n  word word",
		"1. **Step**\n   says more\n\n   and more":               "1. Step\n   says more\n   and more",
		"| a |\n|-|\n| `\\\\host\\.d&lt;` |":                     " a             \n───────────────\n \\\\host\\.d&lt; ",
		"> " + strings.Repeat("word ", 13):                       "│ " + strings.Repeat("word ", 10) + "word\n│ word word",
		"a\ufdd0#27; \ufdd2":                                     "a\ufffd#27; \ufffd",
		"one\ntwo":                                               "one\ntwo",
		"clear&#27;[2J, \x1b[2J and &rlm; &amp; c":               `clear&#27;[2J, \x1b[2J and &rlm; &amp; c`,
	} {
		if diff := cmp.Diff(want, plain(text, 60)); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestTheRestOfALongLineOfCodeIsMarked(t *testing.T) {
	const want = "  if late {\n      run(first, second) // not\n    ↪ undone\n  }"
	for _, language := range []string{"", "go"} {
		if diff := cmp.Diff(want, plain("```"+language+"\nif late {\n\trun(first, second) // not undone\n}\n```", 32)); diff != "" {
			t.Errorf("%q:\n%s", language, diff)
		}
	}
}

func TestACellMayHaveSeveralLines(t *testing.T) {
	const want = " a     │ b    \n───────┼──────\n one   │ <br> \n two   │      \n three │      \n\nx<br>y"
	if diff := cmp.Diff(want, plain("| a | b |\n|-|-|\n| one<br>**two <BR /> three** | `<br>` |\n\nx<br>y", 60)); diff != "" {
		t.Error(diff)
	}
}

func TestALongBlockIsCutAndLosesNothing(t *testing.T) {
	number := regexp.MustCompile(`n\d+\.`)
	for name, text := range shapes() {
		whole := split(text)
		for _, p := range whole {
			if len(p.text) > 3*pieceSize {
				t.Errorf("%s: a piece of %d bytes", name, len(p.text))
			}
		}
		for end := 1; end < len(text); end += 397 {
			sofar := split(text[:end])
			if settled := sofar[:len(sofar)-1]; !slices.Equal(settled, whole[:len(settled)]) {
				t.Fatalf("%s: a piece that was settled at byte %d changed later", name, end)
			}
		}
		got := plain(text, 100)
		if diff := cmp.Diff(number.FindAllString(text, -1), number.FindAllString(got, -1)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		if name == "fence" && strings.Contains(got, "\n\n") || name == "list" && !strings.Contains(got, "item n399. of one tight list\n400. an item") {
			t.Errorf("%s: the cuts show:\n%s", name, got)
		}
	}
}

func TestATableOfTooManyColumnsStaysAsWritten(t *testing.T) {
	for columns, drawn := range map[int]bool{maxColumns: true, maxColumns + 1: false} {
		got := plain(strings.Repeat("|a", columns)+"|\n"+strings.Repeat("|-", columns)+"|\n|b|", 200)
		if strings.Contains(got, "┼") != drawn || strings.Count(got, "a") != columns {
			t.Errorf("%d columns:\n%s", columns, got)
		}
	}
}

func TestATableLosesNothingAtAnyWidth(t *testing.T) {
	const table = "| Region | Description | Limit | 工单 |\n|---|---|--:|---|\n| eu-west-1 | A **long** text that has to wrap | 10,000 | 短い説明です |\n| x |"
	letters := func(text string) string {
		kept := slices.DeleteFunc([]rune(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		slices.Sort(kept)
		return string(kept)
	}
	for width := 12; width < 90; width++ {
		got, want := plain(table, width), table
		if width < 47 {
			want += "Region Description Limit 工单" // The second record names them again.
		}
		if letters(got) != letters(want) || !strings.Contains(got, "10,000") || strings.Contains(got, "┼") != (width >= 47) {
			t.Errorf("at a width of %d:\n%s", width, got)
		}
	}
}

func TestStylesNest(t *testing.T) {
	got := New().Render(dark(), "**a *b* **c**** d", 60)
	want := []string{"\x1b[1ma \x1b[m\x1b[1;3mb\x1b[m\x1b[1m \x1b[m\x1b[1mc\x1b[m d"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if code := New().Render(dark(), "```go\nreturn nil\n```", 60); len(code) != 1 || !strings.Contains(code[0], "\x1b[38;2;") {
		t.Errorf("code has no colour: %q", code)
	}
}

func TestAnAnswerOfManyPiecesIsDrawnOnce(t *testing.T) {
	r, st, text := New(), dark(), long("", "Paragraph n%d.\n\n")
	r.Render(st, text, 60)
	// Drawing takes hundreds of allocations a piece, and there are over a thousand pieces.
	if allocations := testing.AllocsPerRun(1, func() { r.Render(st, text, 60) }); allocations > 1000 {
		t.Errorf("%v allocations for text that was drawn before", allocations)
	}
}

func FuzzRender(f *testing.F) {
	for _, seed := range []string{
		"&#27;]52;c;eA==&#7;", "`&#x1b`", "<div>&#27[8m</div>", "| &#13; |\n|-|\n| &#x202e; |", "[a](file:///etc/passwd)", "&amp;#27;",
		"```\n\x1b]0;x\a\n```", "[a](&#27;[2J \"&#27;\")", "![&#27;](x)", "&#0000000027;", "&#27abc", strings.Repeat("漢", 90), "- ```\n  a",
		strings.Repeat("> - ", 200) + "deep", strings.Repeat("|a", 50) + "|\n" + strings.Repeat("|-", 50) + "|", "```\n```", "123456789. a",
	} {
		f.Add(seed)
	}
	st, colour := dark(), regexp.MustCompile("\x1b\\[[0-9;]*m")
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range New().Render(st, text, 40) {
			if strings.ContainsFunc(colour.ReplaceAllString(line, ""), sanitize.Active) || strings.Contains(line, "\x1b[8m") || style.Width(line) > 40 {
				t.Fatalf("%q draws %q", text, line)
			}
		}
	})
}

// BenchmarkStream draws a 20 KB answer again after every 100 bytes, and reports the cost of one such step.
func BenchmarkStream(b *testing.B) {
	const step = 100
	st := dark()
	for name, text := range shapes() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r := New()
				for end := step; end < len(text); end += step {
					r.Render(st, text[:end], 100)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*(len(text)/step)), "ms/delta")
		})
	}
}

// BenchmarkStep is one more step of an answer that has already grown long, in a fence that never closes.
func BenchmarkStep(b *testing.B) {
	st := dark()
	for _, size := range []int{20 << 10, 200 << 10, 2 << 20} {
		b.Run(fmt.Sprintf("%dKB", size>>10), func(b *testing.B) {
			const line = "fmt.Println(%d) // a fence that never closes\n"
			text := []byte("```go\n")
			for i := 0; len(text) < size; i++ {
				text = fmt.Appendf(text, line, i)
			}
			r, settled := New(), string(text)
			r.Render(st, settled, 100)
			for i := 0; b.Loop(); i++ {
				r.Render(st, settled+fmt.Sprintf(line, i), 100)
			}
		})
	}
}

func TestAFenceWithNoLanguageIsPlainText(t *testing.T) {
	const message = "\nThanks for the export fix!\n```"
	if got, want := New().Render(dark(), "```"+message, 60), New().Render(dark(), "```text"+message, 60); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
