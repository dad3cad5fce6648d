package track

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/digest"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// These tests play short histories of one change through [Update], with the files in memory.

const (
	badLine  = "total := price / count"
	goodLine = "total := safeDivide(a, b)"
	before   = "func average() {\n\tconnect()\n\tlock()\n\tprice := sum()\n\tcount := size()\n"
	after    = "\tlog(total)\n\tstore(total)\n\tunlock()\n\tdisconnect()\n}\n"
	// average has badLine at line 6.
	average = before + "\t" + badLine + "\n" + after
	other   = "func other() {\n\tfirst()\n\tsecond()\n}\n"
)

type files map[string]string

// A testChange is a change and its tracked findings. It implements [Code].
type testChange struct {
	t          *testing.T
	base, head files
	renamed    map[string]string // the old name, by the new
	skipped    []string
	options    Change
	result     Result
	reviews    int
}

// newChange returns a change that adds a.go, with the text of average, and b.go.
func newChange(t *testing.T) *testChange {
	return &testChange{
		t: t, base: files{}, head: files{"a.go": average, "b.go": other},
		options: Change{Required: []string{"bugs"}, Available: []string{"bugs", "security"}, Now: time.Unix(1000, 0)},
	}
}

// newBlocked returns a change in which the lens "bugs" has reported badLine as a blocker.
func newBlocked(t *testing.T) *testChange {
	c := newChange(t)
	c.review("bugs", blocker())
	return c
}

func (f files) lines(file string) []string {
	if _, ok := f[file]; !ok {
		return nil
	}
	return strings.Split(strings.TrimSuffix(f[file], "\n"), "\n")
}

func (f files) digest(file string) string {
	if _, ok := f[file]; !ok {
		return ""
	}
	return digest.Short(f[file])
}

func (c *testChange) Lines(file string) []string { return c.head.lines(file) }
func (c *testChange) BaseLines(file string) []string {
	return c.base.lines(cmp.Or(c.renamed[file], file))
}
func (c *testChange) Digest(file string) string { return c.head.digest(file) }
func (c *testChange) BaseDigest(file string) string {
	return c.base.digest(cmp.Or(c.renamed[file], file))
}

func (c *testChange) CheckDigest(_ report.Finding, check report.Check, _ []lenses.Lookup) string {
	return c.head.digest(check.File)
}

func (c *testChange) change() Change {
	change := c.options
	change.Code = c
	names := slices.Concat(slices.Collect(maps.Keys(c.base)), slices.Collect(maps.Keys(c.head)))
	slices.Sort(names)
	var diffs []string
	for _, name := range slices.Compact(names) {
		row := report.File{Path: name, OldPath: c.renamed[name], Kind: string(diff.Modified), Added: len(c.Lines(name))}
		switch {
		case row.OldPath != "":
			row.Kind = string(diff.Renamed)
		case c.base[name] == c.head[name], slices.Contains(slices.Collect(maps.Values(c.renamed)), name):
			continue
		case c.base[name] == "":
			row.Kind = string(diff.Added)
		}
		if slices.Contains(c.skipped, name) {
			row.Status = report.FileSkipped
		}
		row.Digest = digest.Short(c.BaseDigest(name), c.Digest(name))
		change.Files = append(change.Files, row)
		diffs = append(diffs, name, row.Digest)
	}
	change.Content = digest.Long(diffs...)
	change.State = digest.Long(fmt.Sprint(c.head))
	return change
}

func (c *testChange) edit(file, old, replacement string) {
	c.t.Helper()
	assert.Contains(c.t, c.head[file], old)
	c.head[file] = strings.Replace(c.head[file], old, replacement, 1)
}

func (c *testChange) move(from, to string) {
	c.head[to] = c.head[from]
	delete(c.head, from)
}

// inBoth sets a file on both sides, as a rebase does with a file that the change leaves alone.
func (c *testChange) inBoth(file, text string) {
	c.base[file] = text
	c.head[file] = text
}

func blocker() report.Finding {
	return report.Finding{
		File: "a.go", LineStart: 6, LineEnd: 6, Severity: report.High, Title: "Division by zero", Evidence: badLine,
	}
}

func withSeverity(f report.Finding, severity report.Severity) report.Finding {
	f.Severity = severity
	return f
}

func minor() report.Finding { return withSeverity(blocker(), report.Low) }

func at(f report.Finding, file string, first, last int) report.Finding {
	f.File = file
	f.LineStart = first
	f.LineEnd = last
	return f
}

func reworded(f report.Finding) report.Finding {
	f.Title = "Currency rounding is lost"
	return f
}

// repeating returns a finding whose lens says that it repeats an earlier one.
func repeating(earlier, f report.Finding) report.Finding {
	f.Repeats = earlier.ID
	return f
}

// newReview returns a review in which a reviewer read every file, was shown every finding, and reported some.
func (c *testChange) newReview(reviewer string, found ...report.Finding) Review {
	c.reviews++
	review := Review{ID: fmt.Sprint("r", c.reviews), Answers: map[string]Answer{}}
	reading := Reading{Lens: reviewer, Whole: true, Asked: map[string][]string{}}
	read := map[string]bool{}
	for _, row := range c.change().Files {
		if row.Status != report.FileSkipped {
			reading.Files = append(reading.Files, row.Path)
			read[row.Path] = true
		}
	}
	for _, tracked := range c.result.Tracked {
		reading.Asked[tracked.Finding.ID] = reading.Files
	}
	origin := report.Origin{Kind: report.FromLens, Name: reviewer}
	switch reviewer {
	case report.RulesLens:
		origin.Kind = report.FromRule
		review.RulesRead = read
	case "vet":
		origin = report.Origin{Kind: report.FromLinter, Name: "vet", Rule: "V1", Import: "vet.sarif"}
		review.Imports = []Import{{Tool: "vet", File: "vet.sarif"}}
		review.LinterRead = read
	case report.SynthesisLens:
		origin.Kind = report.FromSynthesis
		fallthrough
	default:
		review.Readings = []Reading{reading}
	}
	for i, f := range found {
		origin.Severity = f.Severity
		if review.Readings != nil {
			origin.Answer = fmt.Sprint(review.ID, "/", i)
			review.Answers[origin.Answer] = Answer{Current: true, Files: reading.Files}
		}
		f.Lenses = []string{reviewer}
		f.Origins = []report.Origin{origin}
		review.Findings = append(review.Findings, f)
	}
	return review
}

func (c *testChange) apply(review Review) { c.result = Update(c.result.Tracked, c.change(), review) }

func (c *testChange) review(reviewer string, found ...report.Finding) {
	c.apply(c.newReview(reviewer, found...))
}

// resolve has a lens say that the first finding is resolved.
func (c *testChange) resolve(lens string, found ...report.Finding) {
	review := c.newReview(lens, found...)
	review.Readings[0].Resolved = []string{c.first().ID}
	c.apply(review)
}

// now brings the findings up to date with no review, as the gate does.
func (c *testChange) now() []report.TrackedFinding {
	c.apply(Review{})
	return c.result.Tracked
}

func (c *testChange) first() report.Finding { return c.result.Tracked[0].Finding }

// want checks the status and the place of every finding, as in "open a.go:6, fixed".
func (c *testChange) want(when, want string) {
	c.t.Helper()
	var got []string
	for _, tracked := range c.now() {
		f := tracked.Finding
		text := string(tracked.Status)
		if tracked.Status == report.StatusOpen {
			text += fmt.Sprintf(" %s:%d", f.File, f.LineStart)
		}
		got = append(got, text)
	}
	assert.Equal(c.t, when, strings.Join(got, ", "), want)
}

func (c *testChange) wantAwaiting(when, want string) {
	c.t.Helper()
	assert.Equal(c.t, when, strings.Join(c.now()[0].Awaiting, ", "), want)
}

// waive waives the first finding as it is now.
func (c *testChange) waive() {
	f := c.first()
	c.options.Waivers = append(c.options.Waivers, report.Waiver{
		Finding: f.ID, Title: f.Title, File: f.File, Anchor: f.Anchor, Severity: f.Severity, Reason: "known",
	})
}

func (c *testChange) wantWaived(when string, want bool) {
	c.t.Helper()
	last := c.options.Waivers[len(c.options.Waivers)-1]
	assert.Equal(c.t, when, last.Covers(c.now()[0].Finding, c.options.Now), want)
}

// check gives the first finding a second check that read b.go.
func (c *testChange) check(result report.CheckResult) {
	c.result.Tracked[0] = WithCheck(c.result.Tracked[0], c, report.Check{Result: result, Reason: "guarded", File: "b.go"}, nil)
}

// reminder returns the newest finding as the lens "bugs" is to be shown it.
func (c *testChange) reminder() Reminder {
	return Brief(c.result.Tracked, c.change(), false).Reminders["bugs"][0]
}

// filler returns n distinct lines of code.
func filler(name string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%s%d()\n", name, i)
	}
	return text.String()
}
