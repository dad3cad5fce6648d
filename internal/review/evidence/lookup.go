package evidence

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

const (
	linesRead    = 90
	mostMatches  = 30
	mostSearched = 64 << 20 // bytes

	// CheckReach is how far above a finding a second check starts to read.
	CheckReach = 30
)

// LookUp runs one read-only tool, with secrets masked. A failure is described in the result, for the model to read.
func (c *Code) LookUp(l lenses.Lookup) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.lookups[l]; !known {
		c.lookups[l] = c.runTool(l)
	}
	return c.lookups[l]
}

func (c *Code) runTool(l lenses.Lookup) string {
	switch l.Tool {
	case "read":
		return c.showLines(&c.head, l.Path, l.Line, linesRead)
	case "read_old":
		return c.showLines(&c.base, l.Path, l.Line, linesRead)
	case "search":
		return c.search(l)
	case "symbol":
		var b strings.Builder
		for _, e := range c.allowed(c.index().LookUp(l.Query)) {
			b.WriteString(c.maskedByFile(e))
		}
		if b.Len() == 0 {
			return fmt.Sprintf("## the index has no definition of %.200q; try a search\n", l.Query)
		}
		return c.Mask.Any(b.String())
	}
	return "## the tools are read, read_old, search and symbol\n"
}

// maskedByFile masks an excerpt's lines as they are masked in its whole file, since a part of a
// secret may not be recognised. The caller holds c.mu.
func (c *Code) maskedByFile(e Excerpt) string {
	text, _ := c.read(&c.head, e.File)
	masked := strings.Split(c.Mask.Any(text), "\n")
	var b strings.Builder
	for line := range strings.Lines(e.Text) {
		number, _, _ := strings.Cut(line, " ")
		n, _ := strconv.Atoi(number)
		if n >= 1 && n <= len(masked) && strings.Contains(masked[n-1], mask.Mark) {
			line = numbered(n, masked[n-1])
		}
		b.WriteString(line)
	}
	return b.String()
}

// showLines shows a line, and some more after it.
func (c *Code) showLines(s *side, file string, first, more int) string {
	file = strings.TrimPrefix(file, "./")
	text, ok := c.read(s, file)
	if !ok || c.withheld(file) || strings.Contains(text, "\x00") {
		return fmt.Sprintf("## %.200q cannot be read: it is not a text file of the reviewed trees, "+
			"or it is excluded or holds credentials\n", file)
	}
	// The whole file is scanned, since a part of a secret may not be recognised.
	lines := strings.Split(c.Mask.Any(text), "\n")
	first = max(first, 1)
	var b strings.Builder
	b.WriteString("## " + lenses.Visible(file) + "\n")
	for n := first; n <= min(len(lines), first+more); n++ {
		b.WriteString(numbered(n, lines[n-1]))
	}
	return b.String()
}

func numbered(n int, line string) string {
	const longest = 300
	return fmt.Sprintf("%d %s\n", n, lenses.Visible(shorten.Text(strings.TrimSuffix(line, "\r"), longest)))
}

func (c *Code) search(l lenses.Lookup) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## lines with %.200q\n", l.Query)
	matches, searched := 0, 0
	for _, file := range slices.Sorted(maps.Keys(c.listed(&c.head))) {
		within := l.Path == "." || strings.HasPrefix(file, strings.TrimPrefix(l.Path, "./"))
		if l.Query == "" || !within || c.withheld(file) {
			continue
		}
		text := c.searchable(file)
		searched += len(text)
		if matches >= mostMatches || searched > mostSearched {
			return b.String() + "(The search stopped here; narrow it with a path.)\n"
		}
		if !strings.Contains(text, l.Query) || strings.Contains(text, "\x00") {
			continue
		}
		// Masked first, so that a search cannot spell a secret out.
		heading := "## " + lenses.Visible(file) + "\n"
		for i, line := range strings.Split(c.Mask.Any(text), "\n") {
			if strings.Contains(line, l.Query) && matches < mostMatches {
				b.WriteString(heading + numbered(i+1, line))
				heading = ""
				matches++
			}
		}
	}
	return b.String()
}

// searchable returns the text of a file of the head. The caller holds c.mu. It keeps as much as one
// search reads, since each lens may search the same tree a dozen times.
func (c *Code) searchable(file string) string {
	text, kept := c.searched[file]
	if !kept {
		text, _ = c.read(&c.head, file) // a link or a submodule has no lines
	}
	if !kept && c.searchedBytes+len(text) <= mostSearched {
		c.searched[file] = text
		c.searchedBytes += len(text)
	}
	return text
}

// Around shows a finding's lines with a few on either side, or nothing if it has none.
func (c *Code) Around(f report.Finding) string {
	const margin, most = 4, 20
	if f.LineStart == 0 || c.Lines(f.File) == nil {
		return ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.showLines(&c.head, f.File, f.LineStart-margin, min(max(f.LineEnd-f.LineStart, 0)+2*margin, most))
}

// CheckOpening returns the lookup that a second check of a finding is given at its start.
func CheckOpening(f report.Finding) lenses.Lookup {
	return lenses.Lookup{Tool: "read", Path: f.File, Line: max(f.LineStart-CheckReach, 1)}
}

// CheckDigest identifies all the code that a check of a finding read, as it is now,
// whatever its line numbers. It is "" if the code that a refutation quotes is gone.
func (c *Code) CheckDigest(f report.Finding, check report.Check, lookups []lenses.Lookup) string {
	read := []string{c.passage(f.File, f.LineStart, max(f.LineEnd-f.LineStart, 0)+linesRead-CheckReach)}
	if f.LineStart == 0 || f.Unverified { // it was shown the file's whole diff
		read = append(read, c.Digest(f.File))
	}
	if f.File == "" {
		read = append(read, c.Change.Content())
	}
	if check.Result == report.Refuted {
		if c.VerifyRefutation(&check) != nil {
			return ""
		}
		read = append(read, c.passage(check.File, check.Line, CheckReach))
	}
	for _, l := range lookups {
		read = append(read, digest.Unnumbered(c.LookUp(l)))
	}
	return digest.Long(read...)
}

// passage identifies the lines from [CheckReach] above a line to some below it.
func (c *Code) passage(file string, line, below int) string {
	lines := c.source(file).lines
	first := min(max(line-CheckReach, 1), len(lines)+1)
	last := min(first+CheckReach+below, len(lines))
	var plain []string
	for _, text := range lines[first-1 : max(last, first-1)] {
		plain = append(plain, strings.TrimRight(text, "\r\n"))
	}
	return digest.Long(plain...)
}

// LookupDigest identifies what some lookups show now, whatever its line numbers.
func (c *Code) LookupDigest(lookups []lenses.Lookup) string {
	var shown []string
	for _, l := range lookups {
		shown = append(shown, digest.Unnumbered(c.LookUp(l)))
	}
	return digest.Long(shown...)
}
