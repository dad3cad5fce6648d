package page

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2/lexers"
	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/diff"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

var tags = regexp.MustCompile(`</?(i|mark)\b[^>]*>`)

func textOf(row *Row) string {
	if row == nil {
		return ""
	}
	marked := strings.NewReplacer("<mark>", "«", "</mark>", "»").Replace(string(row.Code))
	return html.UnescapeString(tags.ReplaceAllString(marked, ""))
}

func TestChangedWordsAreMarkedAndTheirLinesAligned(t *testing.T) {
	body := " func f() {\n-\treturn pay(card, \"größe\")\n-\tgone\n+\tlog.Print(1)\n+\treturn pay(key, card, \"größer\")\n }\n"
	var got []string
	for _, pair := range sideBySide(highlightRows(diff.Hunk{OldStart: 1, NewStart: 1, Body: body}, lexers.Get("go"))) {
		got = append(got, strings.TrimSpace(textOf(pair[0]))+"|"+strings.TrimSpace(textOf(pair[1])))
	}
	assert.Equal(t, "pairs", strings.Join(got, "\n"), `func f() {|func f() {
|log.Print(1)
return pay(card, "«größe»")|return pay(«key, »card, "«größer»")
gone|
}|}`)
}

func TestEveryLineIsShownOnceAndWhole(t *testing.T) {
	line := rapid.StringMatching(`[ +-](a|bb|é|<|"| |//|\(){0,6}`)
	lexer := lexers.Get("go")
	seeded.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 1, 14).Draw(t, "lines")
		var want, got [2]string
		for _, l := range lines {
			for side, absent := range "+-" {
				if rune(l[0]) != absent {
					want[side] += l[1:] + "\n"
				}
			}
		}
		for _, pair := range sideBySide(highlightRows(diff.Hunk{OldStart: 1, NewStart: 1, Body: strings.Join(lines, "\n") + "\n"}, lexer)) {
			for side, row := range pair {
				if row != nil {
					got[side] += html.UnescapeString(tags.ReplaceAllString(string(row.Code), "")) + "\n"
				}
			}
		}
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestOnlyTheAddedPartOfAnIndentIsMarked(t *testing.T) {
	both := highlightRows(diff.Hunk{OldStart: 1, NewStart: 1, Body: "-    pay()\n+      pay()\n"}, nil)
	assert.Equal(t, "before", textOf(&both[0]), "    pay()")
	assert.Equal(t, "after", textOf(&both[1]), "    «  »pay()")
}
