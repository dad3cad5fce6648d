package desk

import (
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestADraftFollowsItsLinesAndNeverGuesses(t *testing.T) {
	const twin = "a b c X d e f "
	for _, c := range []struct {
		name, before string
		start, line  int
		after        string
		want         int // its last line, or 0
	}{
		{"lines added far above", "a b c X d e f", 0, 4, "n n a b c X d e f", 6},
		{"a line added just above", "a b c X d e f", 0, 4, "a b c n X d e f", 5},
		{"all around it rewritten", "a b c X d e f", 0, 4, "n X n", 2},
		{"a range", "a X Y b", 2, 3, "n a X Y b", 4},
		{"a range that was parted", "a X Y b", 2, 3, "a X n Y b", 0},
		{"the line edited", "a b c X d e f", 0, 4, "a b c Y d e f", 0},
		{"edited, while another line reads as it did", "a b c X d e f X", 0, 4, "a b c Y d e f X", 0},
		{"a lone brace", "a b c } d e f", 0, 4, "n } n", 0},
		{"the second of twins", twin + twin, 0, 11, "n " + twin + twin, 12},
		{"one of twins, edited", twin + twin, 0, 4, "a b c Y d e f " + twin, 0},
		{"a twin added", twin, 0, 4, twin + twin, 0},
		{"the file gone", "a X", 0, 2, "", 0},
	} {
		draft := Draft{Start: c.start, Line: c.line}
		draft.Landmarks = landmarksOf(strings.Fields(c.before), draft.Span())
		span, found := draft.follow(strings.Fields(c.after))
		assert.Equal(t, c.name, span.Last, c.want)
		assert.Equal(t, c.name+": found", found, c.want > 0)
	}
}

func TestMaskingKeepsEachLineWhereItWas(t *testing.T) {
	const material = "MIIEow" + "IBAAKCAQEAq7Zr1xT4vN8mK2pL5sD9fG3hJ6wE0yU1iO4aC7bV2nM5xZ8kQ3tR6"
	lines := []string{"first", "-----BEGIN RSA " + "PRIVATE KEY-----", material, material + "a", "-----END RSA PRIVATE KEY-----", "last"}
	hidden := maskLines(lines)
	assert.Equal(t, "lines", len(hidden), len(lines))
	assert.Equal(t, "the ends", hidden[0]+hidden[5], "firstlast")
	assert.Lacks(t, strings.Join(hidden, "\n"), material)
}
