package desk

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/index/order"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestAThreadSitsOnlyOnItsOwnLine(t *testing.T) {
	added := func(words string) string { return "+" + strings.ReplaceAll(words, " ", "\n+") + "\n" }
	for _, c := range []struct {
		name   string
		quoted string         // by the forge, up to line 24
		hunks  map[int]string // the reader's, by their first line
		want   int            // its line, or 0
	}{
		{"where it was", "a b c X", map[int]string{1: "a b c X", 21: "a b c X"}, 24},
		{"lines added far above", "a b c X", map[int]string{31: "a b c X"}, 34},
		{"a line added just above", "a b c X", map[int]string{21: "a b c n X"}, 25},
		{"moved, while another line reads the same", "a b c X", map[int]string{1: "d e f X", 31: "a b c X"}, 34},
		{"a brace that moved", "a b c }", map[int]string{31: "d } a b c }"}, 36},
		{"a brace after other lines", "a b c }", map[int]string{31: "a b n }"}, 0},
		{"edited, while another line reads as it did", "a b c X", map[int]string{1: "d e f X", 21: "a b c Y"}, 0},
		{"one of twins, edited", "a b c X", map[int]string{1: "a b c X", 21: "a b c Y"}, 0},
		{"twins that both moved", "a b c X", map[int]string{2: "a b c X", 22: "a b c X"}, 0},
	} {
		var passages []order.Passage
		for first, words := range c.hunks {
			passages = append(passages, order.Passage{ID: fmt.Sprint(first), Hunk: diff.Hunk{NewStart: first, Body: added(words)}})
		}
		thread := Thread{Thread: forge.Thread{Line: 24, Hunk: "@@ -20,0 +21,4 @@\n" + strings.TrimSpace(added(c.quoted))}}
		thread.findLine(passages)
		line := 0
		for _, p := range passages {
			if p.ID == thread.Passage {
				line = slices.Collect(p.Lines())[thread.At].New
			}
		}
		assert.Equal(t, c.name, line, c.want)
	}
}
