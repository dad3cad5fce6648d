package comments

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/report"
)

// suggester is a forge of which only the fence is asked for.
type suggester struct{ forge.Forge }

func (suggester) SuggestionInfo(int) string { return "suggestion" }

func TestASuggestionIsOfferedOnlyOnExactlyItsLines(t *testing.T) {
	w := &posting{Poster: &Poster{Forge: suggester{}}}
	hunks := map[string][]forge.Hunk{"a.go": {
		{Old: forge.Span{First: 1, Last: 4}, New: forge.Span{First: 2, Last: 8}}, {New: forge.Span{First: 20, Last: 26}},
	}}
	for _, c := range []struct {
		first, last int
		inBase      bool
		want        string
	}{
		{3, 0, false, "3-3 true"}, {3, 5, false, "3-5 true"}, {7, 10, false, "7-8 false"}, {7, 21, false, "7-8 false"},
		{12, 13, false, "none"}, {1, 1, true, "1-1 false"},
	} {
		f := Finding{Finding: report.Finding{File: "a.go", LineStart: c.first, LineEnd: c.last, Replacement: "\tnew()"}, InBase: c.inBase}
		got := "none"
		if drafts, _ := w.draftThreads([]Finding{f}, hunks); len(drafts) == 1 {
			d := drafts[0]
			got = fmt.Sprintf("%d-%d %t", d.Start, d.Line, strings.Contains(d.Body, "```suggestion\n\tnew()\n```"))
			assert.Contains(t, d.Body, "\tnew()")
		}
		assert.Equal(t, fmt.Sprint(c.first, "-", c.last), got, c.want)
	}
}

func TestAfterALostStoreEachThreadFindsItsOwnFinding(t *testing.T) {
	finding := func(id, file, title string) Finding {
		return Finding{Listed: true, Finding: report.Finding{
			ID: id, File: file, LineStart: 3, Title: title, Lenses: []string{"tests"}, Anchor: report.Anchor{Digest: "code"},
		}}
	}
	var threads []*thread
	for _, f := range []Finding{finding("1", "a.go", "Division by zero"), finding("2", "a.go", "The file is never closed")} {
		threads = append(threads, &thread{Thread: forge.Thread{File: f.File, Line: 3}, mark: (&Poster{}).markFor(f)})
	}
	matched := match(threads, []Finding{
		finding("elsewhere", "b.go", "Division by zero"), finding("leak", "a.go", "Resource leak"),
		finding("zero", "a.go", "The divisor can be zero"),
	})
	assert.Equal(t, "findings", matched[threads[0]].ID+" "+matched[threads[1]].ID, "zero leak")
}

func FuzzMark(f *testing.F) {
	seeded.Corpus(f, mark{Kind: findingMark, ID: "ab12", Title: "--> <!--"}.on("Text."),
		"> <!-- lensgate:summary e30= -->", "<!-- lensgate: -->\r\n")
	f.Fuzz(func(t *testing.T, body string) {
		if _, _, ok := readMark(body); ok && !strings.HasPrefix(strings.TrimSpace(body), markOpen) {
			t.Errorf("a mark was found inside %q", body)
		}
		m, text, ok := readMark(mark{Kind: replyMark, Key: "k", Title: body}.on(body))
		if !ok || m.Kind != replyMark || m.Key != "k" || text != strings.TrimSpace(body) {
			t.Errorf("%q changed its own mark to %+v", body, m)
		}
	})
}
