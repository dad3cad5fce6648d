package evidence

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

const (
	// nearby is how far a quote that occurs more than once may be from the line given for it.
	nearby = 20
	// shortestQuote is the least that is taken to identify code, in bytes.
	shortestQuote = 6
)

// VerifyQuote matches a finding's quote against its file. It moves the finding only to
// the one place that the quote can mean.
func (c *Code) VerifyQuote(f *report.Finding) {
	if f.File == "" {
		return
	}
	c.Refile(f)
	quote := quoteForms(f.Evidence)
	places, whole := c.locate(f.File, quote)
	src := c.source(f.File)
	f.Unverified = !src.exists || !whole

	span := max(f.LineEnd-f.LineStart, 0)
	inPlace := slices.ContainsFunc(places, func(n int) bool { return n <= f.LineStart+span && f.LineStart < n+len(quote) })
	if whole && !inPlace {
		if len(places) > 1 {
			places = slices.DeleteFunc(places, func(n int) bool { return distance(n, f.LineStart) > nearby })
		}
		if len(places) == 1 {
			f.LineStart, f.LineEnd = places[0], min(places[0]+max(span, len(quote)-1), len(src.lines))
		}
	}
	f.OutsideDiff = src.exists && !c.InDiff(*f)
}

// Refile moves a finding whose quote is not in the file that it names to the one file of the
// review whose diff has it. Its line numbers were of the other file, so it takes the quote's.
func (c *Code) Refile(f *report.Finding) {
	quote := quoteForms(f.Evidence)
	if f.File == "" || len(quote) == 0 || len(withoutSpace(f.Evidence)) < shortestQuote {
		return
	}
	if _, whole := c.locate(f.File, quote); whole {
		return
	}
	other := c.onlyFileWith(quote)
	if other == "" {
		return
	}
	f.File = other
	places, _ := c.locate(other, quote)
	places = slices.DeleteFunc(places, func(n int) bool { return !c.source(other).shown[n] })
	if len(places) == 0 {
		return
	}
	start := slices.MinFunc(places, func(a, b int) int { return distance(a, f.LineStart) - distance(b, f.LineStart) })
	if start < f.LineStart || start > LastLine(*f) {
		f.LineStart, f.LineEnd = start, min(start+len(quote)-1, len(c.source(other).lines))
	}
}

// onlyFileWith returns the one file of the review whose diff shows a quote, or "".
func (c *Code) onlyFileWith(quote [][]string) string {
	found := ""
	for _, f := range c.Change.Read {
		mayShow := false
		for _, h := range f.Hunks {
			mayShow = mayShow || containsAny(withoutSpace(c.Mask.Known(h.Body)), quote[0])
		}
		if !mayShow {
			continue
		}
		if _, whole := c.locate(f.Path, quote); whole {
			if found != "" {
				return ""
			}
			found = f.Path
		}
	}
	return found
}

// VerifyRefutation makes sure that a refutation cites code that exists, and corrects its place.
func (c *Code) VerifyRefutation(check *report.Check) error {
	check.File = c.TrueName(check.File)
	quote := quoteForms(check.Quote)
	places, whole := c.locate(check.File, quote)
	if !whole || len(places) == 0 || len(withoutSpace(check.Quote)) < shortestQuote || c.Excluded(check.File) {
		return errors.New("the code that it cites does not exist")
	}
	check.Line = slices.MinFunc(places, func(a, b int) int { return distance(a, check.Line) - distance(b, check.Line) })
	lines := c.source(check.File).lines
	code := withoutComments(lines[:min(check.Line+2*len(quote), len(lines))])
	for _, line := range code[check.Line-1:] {
		line = withoutSpace(lenses.Visible(c.Mask.Known(line)))
		cited := func(forms []string) bool {
			containsLine := func(form string) bool { return strings.Contains(form, line) }
			return containsAny(line, forms) || slices.ContainsFunc(forms, containsLine)
		}
		if len(line) > 1 && slices.ContainsFunc(quote, cited) {
			return nil
		}
	}
	// Anyone can write a comment that says all is well.
	return errors.New("it cites only a comment")
}

func distance(a, b int) int { return max(a-b, b-a) }

// decoration is what a model copies from the diff along with a line, or puts around a quote.
var decoration = regexp.MustCompile("^\\s*(\\d+[+ :|]|[+-])|^```.*|^`|`$")

// quoteForms returns three forms of each line of a quote, all without white space: as it came,
// without its decoration, and only its longest piece between ellipses.
func quoteForms(evidence string) (lines [][]string) {
	for line := range strings.Lines(evidence) {
		line = strings.TrimRight(line, "\r\n")
		plain := decoration.ReplaceAllString(line, "")
		// An ellipsis leaves out an unknown part; the longest piece must be there.
		pieces := strings.Split(strings.ReplaceAll(plain, "…", "..."), "...")
		piece := slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })
		if withoutSpace(piece) != "" {
			lines = append(lines, []string{withoutSpace(line), withoutSpace(plain), withoutSpace(piece)})
		}
	}
	return lines
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

func containsAny(text string, forms []string) bool {
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
}

// locate returns the lines at which a quote starts, and whether all of it is in the
// file, or among the lines removed from it. An empty quote claims nothing.
func (c *Code) locate(file string, quote [][]string) (places []int, whole bool) {
	if len(quote) == 0 {
		return nil, true
	}
	src := c.source(file)
	seen := c.asSeen(src)
	quote = slices.Clone(quote)
	for i, forms := range quote {
		quote[i] = nil
		for _, form := range forms {
			quote[i] = append(quote[i], src.comparable(form))
		}
	}
	if slices.ContainsFunc(quote, func(forms []string) bool { return !containsAny(seen.all, forms) }) {
		return nil, false
	}
	isWholeLine := slices.ContainsFunc(seen.lines, func(text string) bool { return slices.Contains(quote[0], text) })
	if containsAny(seen.removed, quote[0]) && !isWholeLine {
		return nil, true // it may be about what was removed, which has no line
	}
	for n, text := range seen.lines {
		if !containsAny(text, quote[0]) {
			continue
		}
		next := seen.lines[n+1 : min(n+2*len(quote)+1, len(seen.lines))]
		if len(quote) == 1 || containsAny(strings.Join(next, ""), quote[1]) {
			places = append(places, n)
		}
	}
	return places, true
}
